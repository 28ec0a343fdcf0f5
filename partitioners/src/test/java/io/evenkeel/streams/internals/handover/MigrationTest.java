package io.evenkeel.streams.internals.handover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.compat.RawStore;
import io.evenkeel.streams.internals.handover.Message.Kind;
import io.evenkeel.streams.internals.shuffle.Placement;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StateSerdes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/**
 * Runs the protocol in a simulated cluster, in which every task learns of versions, reads, works
 * and restarts in its own time.
 */
class MigrationTest {
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 300);
  private static final KeySpec SPEC = KeySpec.parse("k string");
  private static final Serde<String> STRINGS = Serdes.String();
  private static final List<String> KEYS = IntStream.range(10, 34).mapToObj(k -> "k" + k).toList();

  @Test
  void everyRecordMeetsItsKeysWholeStateInItsSendersOrder() {
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = 0; seed < SEEDS; seed++) {
      try {
        new Cluster(seed, seen).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("With seed " + seed + ": " + e, e);
      }
    }
    assertThat(seen.keySet())
        .contains(
            "parked",
            "sent FORWARDED",
            "sent STATE",
            "forwarded twice",
            "early message",
            "pruned",
            "sender added",
            "restart while exporting",
            "restart while parking",
            "read ahead",
            "query refused",
            "quiet");
  }

  private static KeyValueStore<Bytes, byte[]> newStore() {
    KeyValueStore<Bytes, byte[]> store = Stores.inMemoryKeyValueStore("counts").get();
    store.init(Cluster.CONTEXT, store);
    return store;
  }

  private static final class Cluster {
    static final StateStoreContext CONTEXT = new MockProcessorContext<>().getStateStoreContext();

    final Random random;
    final Map<String, Integer> seen;
    final int partitions;
    final List<History.Version> versions = new ArrayList<>();
    final List<Sender> senders = new ArrayList<>();
    final List<Task> tasks = new ArrayList<>();

    /** By sender and key, and by key. */
    final Map<String, Integer> sent = new HashMap<>();

    final Map<String, Integer> delivered = new HashMap<>();
    final Map<String, Integer> counts = new HashMap<>();
    int floor = 1;

    Cluster(long seed, Map<String, Integer> seen) {
      this.random = new Random(seed);
      this.seen = seen;
      this.partitions = 2 + random.nextInt(4);
      publish();
      IntStream.range(0, partitions).forEach(id -> tasks.add(new Task(id)));
      IntStream.rangeClosed(0, random.nextInt(3)).forEach(id -> senders.add(new Sender(id)));
    }

    void run() {
      int oneVersionIn = 20 << random.nextInt(5);
      for (int step = 0; step < 3000; step++) {
        // Some are far slower than others, and which they are changes.
        Task task =
            tasks.get(
                (Math.min(random.nextInt(partitions), random.nextInt(partitions)) + step / 500)
                    % partitions);
        Sender sender = senders.get((int) (Math.pow(random.nextDouble(), 4) * senders.size()));
        int action = random.nextInt(100);
        if (random.nextInt(oneVersionIn) == 0) {
          publish();
        } else if (action < 15) {
          sender.send();
        } else if (action < 18) {
          sender.learn();
        } else if (action < 65) {
          task.read();
        } else if (action < 85) {
          task.work(random.nextInt(12));
        } else if (action < 91) {
          task.migration.learn(history());
        } else if (action < 92) {
          task.restart();
        } else if (action < 95) {
          task.query(KEYS.get(random.nextInt(KEYS.size())));
        } else if (action < 99) {
          pruneAndCheckQuiet();
        } else if (senders.size() < 5 && random.nextInt(10) == 0) {
          note("sender added");
          senders.add(new Sender(senders.size()));
        }
      }
      finish();
    }

    void finish() {
      senders.forEach(Sender::learn);
      for (int round = 0; round < 4 * versions.size() + 4; round++) {
        for (Task task : tasks) {
          task.migration.learn(history());
          while (!task.log.isEmpty()) {
            task.read();
          }
          task.work(Integer.MAX_VALUE);
        }
      }
      assertThat(delivered).isEqualTo(sent);
      for (Task task : tasks) {
        assertThat(task.migration.isQuiet()).isTrue();
        assertThat(task.migration.settled()).isEqualTo(versions.size());
        for (String key : KEYS) {
          assertThat(task.count(key))
              .isEqualTo(history().owner(versions.size(), key) == task.id ? counts.get(key) : null);
        }
      }
    }

    History history() {
      return new History("t", versions.subList(floor - 1, versions.size()), partitions);
    }

    void publish() {
      History.Version before = versions.isEmpty() ? null : versions.get(versions.size() - 1);
      Plan plan;
      int kind = before == null ? 0 : random.nextInt(6);
      if (kind == 0) {
        int used = 1 + random.nextInt(partitions);
        plan =
            new Plan(
                SPEC,
                partitions,
                new Base.Hash(KeyHash.KAFKA, random.ints(6, 0, used).boxed().toList()),
                List.of(),
                null);
      } else if (kind == 2 && random.nextBoolean()) {
        // It can read none of the keys.
        plan = Plan.hash(KeyHash.SQL, KeySpec.parse("a string, b string"), partitions);
      } else if (kind == 1) {
        plan =
            Plan.range(SPEC, Stream.generate(this::anyKey).limit(partitions - 1).sorted().toList());
      } else if (!before.placement().plan().keySpec().equals(SPEC)) {
        plan = Plan.hash(KeyHash.KAFKA, SPEC, partitions);
      } else {
        plan = before.placement().plan().withRule(Rule.pin(anyKey(), random.nextInt(partitions)));
      }
      versions.add(
          History.Version.of(
              versions.size() + 1, versions.size(), new Placement<>(plan, STRINGS), before));
    }

    Key anyKey() {
      return Key.of(SPEC, KEYS.get(random.nextInt(KEYS.size())));
    }

    void pruneAndCheckQuiet() {
      int settled =
          tasks.stream()
              .mapToInt(t -> t.migration.senders() < senders.size() ? 0 : t.migration.settled())
              .min()
              .orElseThrow();
      if (settled > floor) {
        note("pruned");
        floor = settled;
      }
      // Event time relies on this: when all are quiet, no record is between two of them.
      if (tasks.stream()
              .map(t -> t.migration.isQuiet() ? t.migration.history().latest() : -1 - t.id)
              .distinct()
              .count()
          == 1) {
        note("quiet");
        assertThat(
                tasks.stream().flatMap(t -> t.log.stream()).filter(m -> m.kind() == Kind.FORWARDED))
            .isEmpty();
      }
    }

    void note(String event) {
      seen.merge(event, 1, Integer::sum);
    }

    final class Sender {
      final int id;
      History history;

      Sender(int id) {
        this.id = id;
        learn();
      }

      void learn() {
        history = history();
        tasks.forEach(task -> task.log.add(Message.control(Kind.MARK, id, history.latest(), null)));
      }

      void send() {
        String key = KEYS.get(Math.min(random.nextInt(KEYS.size()), random.nextInt(KEYS.size())));
        int number = sent.merge(id + key, 1, Integer::sum);
        tasks
            .get(history.owner(history.latest(), key))
            .log
            .add(
                new Message(
                    Kind.RECORD,
                    id,
                    history.latest(),
                    key.getBytes(UTF_8),
                    null,
                    number,
                    Frame.noHeaders()));
      }
    }

    final class Task implements Migration.Output {
      final int id;
      final Deque<Message> log = new ArrayDeque<>();
      final KeyValueStore<Bytes, byte[]> moves = newStore();
      final KeyValueStore<Bytes, byte[]> store = newStore();
      Ledger ledger;
      ParkedRecords parked;
      Migration migration;
      Message current;

      Task(int id) {
        this.id = id;
        restart();
      }

      @SuppressWarnings("unchecked")
      void restart() {
        ledger = new Ledger(moves);
        parked = new ParkedRecords(moves, true);
        note(
            ledger.isExporting()
                ? "restart while exporting"
                : parked.size() > 0 ? "restart while parking" : "restart");
        RawStore raw =
            new RawStore(
                store, new StateSerdes<>("t", (Serde<Object>) (Serde<?>) STRINGS, STRINGS));
        migration =
            new Migration(id, ledger, parked, new KeyedState(List.of(raw)), this, history());
        migration.audit();
      }

      void read() {
        current = log.poll();
        if (current != null) {
          note(migration.readsAhead() ? "read ahead" : "read");
          note(current.version() > migration.history().latest() ? "early message" : "message");
          migration.accept(Message.fromStored(current.toStored()));
          note(parked.lanesOf(0).isEmpty() ? "nothing parked" : "parked");
          current = null;
        }
      }

      void work(int steps) {
        AtomicInteger left = new AtomicInteger(steps);
        migration.advance(() -> left.getAndDecrement() > 0);
      }

      void query(String key) {
        Ownership known = migration.ownership();
        if (known.history().owner(known.history().latest(), key) != id) {
          return;
        } else if (count(key) == null && !known.hasReceived(key)) {
          note("query refused");
          return;
        }
        assertThat(count(key)).isEqualTo(counts.get(key));
      }

      Integer count(String key) {
        byte[] stored = store.get(Bytes.wrap(key.getBytes(UTF_8)));
        return stored == null ? null : ByteBuffer.wrap(stored).getInt();
      }

      @Override
      public Object keyOf(Message record) {
        return new String(record.key(), UTF_8);
      }

      @Override
      public void deliver(Message record) {
        String key = (String) keyOf(record);
        assertThat(record.timestamp())
            .isEqualTo((long) delivered.merge(record.from() + key, 1, Integer::sum));
        assertThat(count(key)).isEqualTo(counts.get(key));
        store.put(
            Bytes.wrap(record.key()),
            ByteBuffer.allocate(4).putInt(counts.merge(key, 1, Integer::sum)).array());
      }

      @Override
      public void flush() {}

      @Override
      public void send(int partition, Message message) {
        note("sent " + message.kind());
        if (message.kind() == Kind.FORWARDED
            && current != null
            && current.kind() == Kind.FORWARDED) {
          note("forwarded twice");
        }
        tasks.get(partition).log.add(message);
      }
    }
  }
}
