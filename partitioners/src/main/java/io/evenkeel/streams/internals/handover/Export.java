package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.handover.Message.Kind;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * The giving side of one task: it goes through the versions one by one, and in each sends away the
 * state of the keys that it loses.
 *
 * <p>The export of a version begins once the state of the one before has all come, so a key that
 * moves twice is never overtaken. From then on nothing writes to a key that leaves, and one scan
 * finds them all. A task that restarts scans again, and finds what is left.
 */
final class Export implements AutoCloseable {
  /** So many keys of each store are checked when a task starts. */
  private static final int KEYS_AUDITED = 1000;

  /** A key's state travels in pieces of at most this size, which any topic takes. */
  private static final int PIECE_BYTES = 128 << 10;

  private final int task;
  private final Ledger ledger;
  private final KeyedState state;
  private final Migration.Output output;
  private final Deque<KeyedState.Scan> scans = new ArrayDeque<>();

  Export(int task, Ledger ledger, KeyedState state, Migration.Output output, History history) {
    this.task = task;
    this.ledger = ledger;
    this.state = state;
    this.output = output;
    resume(history);
    if (ledger.isExporting()) {
      scans.addAll(state.scans());
    }
  }

  /**
   * Checks that the state was built by the versions at hand. A task with none may start anywhere.
   */
  void resume(History history) {
    int version = ledger.version();
    if (history.has(ledger.exported())
        && history.has(version)
        && history.get(version).checksum() == ledger.checksum()) {
      return;
    } else if (version > 0 && hasState()) {
      throw new IllegalStateException(
          ("Task %d has its state as version %d of the plan left it, but the plan topic no longer"
                  + " holds that version. Restore the plan topic, or reset the application.")
              .formatted(task, version));
    }
    close();
    ledger.setVersion(history.get(history.floor()), false);
  }

  /** Checks some keys, so that a store which cannot follow is found before any key moves. */
  void audit(History history) {
    for (KeyedState.Scan scan : state.scans()) {
      try (scan) {
        for (int i = 0; i < KEYS_AUDITED && scan.advance(); i++) {
          requireBelongs(scan, history);
        }
      }
    }
  }

  /** Goes on for as long as there is time, and returns whether there was more to do. */
  boolean advance(History history, BooleanSupplier hasTime) {
    while (ledger.isExporting() || begin(history)) {
      if (!hasTime.getAsBoolean()) {
        return true;
      } else if (scans.isEmpty()) {
        ledger.setVersion(history.get(ledger.version()), false);
      } else if (scans.getFirst().advance()) {
        visit(scans.getFirst(), history);
      } else {
        scans.remove().close();
      }
    }
    return false;
  }

  /** Whether the next version is known, but must wait for the state of the last one. */
  boolean isBlocked(History history) {
    int last = ledger.version();
    return last < history.latest()
        && !ledger.isExporting()
        && last > history.floor()
        && history.sources(last, task).stream()
            .anyMatch(from -> ledger.progressOf(from).exported() < last);
  }

  /** Sends a key's state ahead of its record, unless the scan of that move is over. */
  void sendAhead(Object key, int move, int owner) {
    if (move > ledger.exported()) {
      send(owner, state.remove(key));
    }
  }

  @Override
  public void close() {
    scans.forEach(KeyedState.Scan::close);
    scans.clear();
  }

  private boolean begin(History history) {
    int last = ledger.version();
    boolean ready = last < history.latest() && !isBlocked(history);
    if (ready) {
      ledger.setVersion(history.get(last + 1), true);
      if (!history.targets(last + 1, task).isEmpty()) {
        output.flush();
        scans.addAll(state.scans());
      }
    }
    return ready;
  }

  private void visit(KeyedState.Scan scan, History history) {
    int move = ledger.version();
    Object key = scan.key();
    int owner = history.owner(move, key);
    if (owner == task) {
      return;
    } else if (history.owner(move - 1, key) == task) {
      send(owner, scan.remove());
    } else {
      requireBelongs(scan, history);
    }
  }

  /** A key of a later version may have come early. */
  private void requireBelongs(KeyedState.Scan scan, History history) {
    String problem =
        "Store %s of task %d holds a key that the plan %s. Only the record's key may be a key of a store behind balance, and state from another placement needs a new name.";
    try {
      Object key = scan.key();
      if (IntStream.rangeClosed(ledger.exported(), history.latest())
          .noneMatch(v -> history.owner(v, key) == task)) {
        throw new IllegalStateException(
            problem.formatted(scan.store(), task, "gives to another task"));
      }
    } catch (ClassCastException | SerializationException e) {
      throw new IllegalStateException(problem.formatted(scan.store(), task, "cannot read"), e);
    }
  }

  private boolean hasState() {
    for (KeyedState.Scan scan : state.scans()) {
      try (scan) {
        if (scan.advance()) {
          return true;
        }
      }
    }
    return false;
  }

  private void send(int owner, byte @Nullable [] entries) {
    for (int at = 0; entries != null && at < entries.length; at += PIECE_BYTES) {
      byte[] piece = Arrays.copyOfRange(entries, at, Math.min(entries.length, at + PIECE_BYTES));
      byte[] payload =
          Frame.create()
              .putInt(1 + (entries.length - 1) / PIECE_BYTES)
              .putInt(at / PIECE_BYTES)
              .putBytes(piece)
              .toBytes();
      output.send(owner, Message.control(Kind.STATE, task, ledger.version(), payload));
    }
  }
}
