package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The messages that a task cannot take yet, in first-in, first-out queues in its store. Only each
 * queue's head is on the heap.
 *
 * <p>Without transactions a crash can keep a deletion and lose the output that came before it. So
 * there a message is deleted only once a whole commit has followed its removal.
 */
final class ParkedRecords {
  private static final byte PREFIX = 'Q';

  /** The records of one sender that wait for one move. */
  record Lane(int sender, History.Move move) {
    /** Messages of any sender that wait for their version of the plan to be known. */
    static final Lane INBOX = new Lane(Integer.MAX_VALUE, new History.Move(Integer.MAX_VALUE, 0));
  }

  private static final class Queue {
    Message head;
    long first;
    long next;

    Queue(Message head, long first) {
      this.head = head;
      this.first = first;
    }
  }

  private final KeyValueStore<Bytes, byte[]> store;
  private final boolean atomic;
  private final Map<Integer, Map<Lane, Queue>> bySender = new HashMap<>();

  /**
   * The number that each lane gives next, while removed messages may still be stored under lower
   * ones.
   */
  private final Map<Lane, Long> numbers = new HashMap<>();

  private List<Bytes> removed = new ArrayList<>();
  private List<Bytes> committed = new ArrayList<>();
  private final AtomicLong size = new AtomicLong();

  ParkedRecords(KeyValueStore<Bytes, byte[]> store, boolean atomic) {
    this.store = store;
    this.atomic = atomic;
    try (KeyValueIterator<Bytes, byte[]> all =
        store.range(Bytes.wrap(new byte[] {PREFIX}), key(Lane.INBOX, -1))) {
      all.forEachRemaining(
          entry -> load(ByteBuffer.wrap(entry.key.get()).position(1), entry.value));
    }
  }

  long size() {
    return size.get();
  }

  boolean has(Lane lane) {
    return size() > 0 && queuesOf(lane.sender()).containsKey(lane);
  }

  /** The lanes that are not empty, the inbox included. */
  List<Lane> lanes() {
    return bySender.values().stream().flatMap(queues -> queues.keySet().stream()).toList();
  }

  Set<Lane> lanesOf(int sender) {
    return size() == 0 ? Set.of() : queuesOf(sender).keySet();
  }

  void add(Lane lane, Message message) {
    Queue queue = queuesOf(lane.sender()).get(lane);
    long number = queue == null ? numbers.getOrDefault(lane, 0L) : queue.next;
    store.put(key(lane, number), message.toStored());
    count(lane, number, () -> message);
  }

  Message head(Lane lane) {
    return queue(lane).head;
  }

  Message remove(Lane lane) {
    Queue queue = queue(lane);
    Message head = queue.head;
    if (atomic) {
      store.put(key(lane, queue.first), null);
    } else {
      removed.add(key(lane, queue.first));
      numbers.put(lane, queue.next);
    }
    size.decrementAndGet();
    if (++queue.first < queue.next) {
      queue.head = Message.fromStored(store.get(key(lane, queue.first)));
    } else {
      queuesOf(lane.sender()).remove(lane);
    }
    return head;
  }

  /** Whether removed messages wait for a commit, to be deleted. */
  boolean needsCommit() {
    return !removed.isEmpty() || !committed.isEmpty();
  }

  void beforeCommit() {
    committed.forEach(key -> store.put(key, null));
    committed = removed;
    removed = new ArrayList<>();
    if (committed.isEmpty()) {
      numbers.clear();
    }
  }

  private void load(ByteBuffer key, byte[] message) {
    Lane lane = new Lane(key.getInt(), new History.Move(key.getInt(), key.getInt()));
    count(lane, key.getLong(), () -> Message.fromStored(message));
  }

  private void count(Lane lane, long number, Supplier<Message> message) {
    bySender
            .computeIfAbsent(lane.sender(), sender -> new HashMap<>())
            .computeIfAbsent(lane, empty -> new Queue(message.get(), number))
            .next =
        number + 1;
    size.incrementAndGet();
  }

  private Map<Lane, Queue> queuesOf(int sender) {
    return bySender.getOrDefault(sender, Map.of());
  }

  private Queue queue(Lane lane) {
    return requireNonNull(queuesOf(lane.sender()).get(lane));
  }

  private static Bytes key(Lane lane, long number) {
    return Bytes.wrap(
        ByteBuffer.allocate(1 + 3 * Integer.BYTES + Long.BYTES)
            .put(PREFIX)
            .putInt(lane.sender())
            .putInt(lane.move().version())
            .putInt(lane.move().from())
            .putLong(number)
            .array());
  }
}
