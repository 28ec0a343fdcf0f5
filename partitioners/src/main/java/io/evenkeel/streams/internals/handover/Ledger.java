package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.Frame;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * What one receiving task has heard and done, written through to its store. Keys start with a
 * letter that {@link ParkedRecords} does not use.
 */
final class Ledger {
  private static final byte PIECE = 'C';
  private static final byte MARK = 'M';
  private static final byte PROGRESS = 'P';
  private static final byte OWN = 'O';

  private final KeyValueStore<Bytes, byte[]> store;
  private final Map<Integer, Progress> progress = new HashMap<>();
  private int[] marks = {};
  private int version;
  private long checksum;
  private boolean exporting;

  Ledger(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
    try (KeyValueIterator<Bytes, byte[]> entries = store.range(key(MARK, 0), key(PROGRESS, -1))) {
      entries.forEachRemaining(
          entry -> load(ByteBuffer.wrap(entry.key.get()), Frame.read(entry.value)));
    }
  }

  /** The latest version whose export has begun; 0 in a new task. */
  int version() {
    return version;
  }

  /** The latest version that the task has acted on, or heard of from another. */
  int needs() {
    return IntStream.concat(
            Arrays.stream(marks), progress.values().stream().mapToInt(Progress::exported))
        .reduce(Math.max(1, version), Math::max);
  }

  long checksum() {
    return checksum;
  }

  boolean isExporting() {
    return exporting;
  }

  /** The latest version whose export is over. */
  int exported() {
    return exporting ? version - 1 : version;
  }

  void setVersion(History.Version begun, boolean isExporting) {
    version = begun.number();
    checksum = begun.checksum();
    exporting = isExporting;
    store.put(
        key(OWN, 0),
        Frame.create().putInt(version).putLong(checksum).putInt(exporting ? 1 : 0).toBytes());
  }

  /** One more than the highest sender that has been heard from. */
  int senders() {
    return marks.length;
  }

  /** The version that a sender has reached; 0 if it has not been heard from. */
  int mark(int sender) {
    return sender < marks.length ? marks[sender] : 0;
  }

  void setMark(int sender, int reached) {
    if (reached > mark(sender)) {
      remember(sender, reached);
      store.put(key(MARK, sender), Frame.create().putInt(reached).toBytes());
    }
  }

  /** What another task has last told this one. */
  Progress progressOf(int task) {
    return progress.getOrDefault(task, Progress.NONE);
  }

  /** A copy of all that the other tasks have told this one. */
  Map<Integer, Progress> progress() {
    return Map.copyOf(progress);
  }

  /** Without transactions a task may repeat itself, so this keeps the furthest that it has told. */
  void addProgress(int task, Progress told) {
    Progress furthest = progressOf(task).max(told);
    progress.put(task, furthest);
    store.put(key(PROGRESS, task), furthest.toBytes());
  }

  /**
   * Takes a piece of a key's state, and returns the whole with the last. A task sends one key's
   * pieces at a time.
   */
  byte @Nullable [] assemble(int task, Frame piece) {
    int pieces = piece.getInt();
    int index = piece.getInt();
    if (index < pieces - 1) {
      store.put(pieceKey(task, index), piece.getBytes());
      return null;
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    for (int earlier = 0; earlier < index; earlier++) {
      whole.writeBytes(store.delete(pieceKey(task, earlier)));
    }
    whole.writeBytes(piece.getBytes());
    return whole.toByteArray();
  }

  private void load(ByteBuffer key, Frame value) {
    switch (key.get()) {
      case MARK -> remember(key.getInt(), value.getInt());
      case PROGRESS -> progress.put(key.getInt(), Progress.read(value));
      default -> {
        version = value.getInt();
        checksum = value.getLong();
        exporting = value.getInt() == 1;
      }
    }
  }

  private void remember(int sender, int reached) {
    marks = sender < marks.length ? marks : Arrays.copyOf(marks, sender + 1);
    marks[sender] = reached;
  }

  private static Bytes pieceKey(int task, int index) {
    return Bytes.wrap(
        ByteBuffer.allocate(1 + 2 * Integer.BYTES).put(PIECE).putInt(task).putInt(index).array());
  }

  private static Bytes key(byte kind, int id) {
    return Bytes.wrap(ByteBuffer.allocate(1 + Integer.BYTES).put(kind).putInt(id).array());
  }
}
