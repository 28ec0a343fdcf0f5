package io.evenkeel.streams.internals.sort;

import io.evenkeel.streams.internals.sort.SortStore.Checkpoint;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The windows of one range: it takes records until a window is closed, and then gives them in
 * order.
 *
 * <p>Without transactions a crash can keep a store's writes and lose the output that came before
 * them. So each step of the output has a numbered checkpoint, whose number the task commits, and
 * records are deleted only once that is known. A task that finds a checkpoint which was not
 * committed gives all that is still stored again.
 */
final class WindowSorter {
  private final SortStore store;
  private Checkpoint checkpoint;
  private long earliest;

  /** Records from here up to the checkpoint to sweep are sent, and wait to be deleted. */
  private Bytes swept = SortStore.START;

  private @Nullable Checkpoint toSweep;

  /** Opens a store, given which checkpoints are known to have been committed. */
  WindowSorter(SortStore store, LongPredicate wasCommitted) {
    this.store = store;
    Checkpoint saved = store.checkpoint();
    checkpoint = saved == null ? new Checkpoint(0, SortStore.START, 0) : saved;
    if (saved != null && !wasCommitted.test(saved.number())) {
      save(saved.closed(), SortStore.START);
    }
    earliest = store.firstWindow(checkpoint.sent());
  }

  /** The start of the first window that has records to give, or {@link Long#MAX_VALUE}. */
  long earliest() {
    return earliest;
  }

  /** The number of the last checkpoint. */
  long number() {
    return checkpoint.number();
  }

  /** The time below which windows take no more records. */
  long closed() {
    return checkpoint.closed();
  }

  boolean isOpen(long window) {
    return window >= checkpoint.closed();
  }

  void add(long window, Bytes position, byte[] record) {
    store.put(position, record);
    earliest = Math.min(earliest, window);
  }

  /** Whether a record of a closed window was taken before a crash, and so is not late. */
  boolean has(Bytes position) {
    return store.has(position);
  }

  /** Closes the windows below a time, and gives their records for as long as there is time. */
  void send(long below, BooleanSupplier hasTime, Consumer<byte[]> next) {
    long closed = Math.max(below, checkpoint.closed());
    Bytes sent =
        store.visit(
            checkpoint.sent(),
            SortStore.before(closed),
            hasTime,
            (at, record) -> next.accept(record));
    if (closed != checkpoint.closed() || !sent.equals(checkpoint.sent())) {
      save(closed, sent);
      earliest = store.firstWindow(sent);
    }
  }

  /** Whether records of closed windows are still to be given. */
  boolean isSending() {
    return earliest < checkpoint.closed();
  }

  /** Deletes the records that were given before a committed checkpoint. */
  void sweep(long committed, BooleanSupplier hasTime) {
    if (toSweep == null && needsSweep()) {
      toSweep = checkpoint;
    }
    if (toSweep != null && committed >= toSweep.number()) {
      swept = store.visit(swept, toSweep.sent(), hasTime, (at, record) -> store.delete(at));
      toSweep = null;
    }
  }

  boolean needsSweep() {
    return swept.compareTo(checkpoint.sent()) < 0;
  }

  private void save(long closed, Bytes sent) {
    checkpoint = new Checkpoint(closed, sent, checkpoint.number() + 1);
    store.save(checkpoint);
  }
}
