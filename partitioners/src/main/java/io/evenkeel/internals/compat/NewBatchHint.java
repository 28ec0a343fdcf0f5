package io.evenkeel.internals.compat;

/**
 * Clients before 4.0 ask a partitioner twice about a record that opens a batch, and call {@code
 * onNewBatch} in between, on the same thread. They also call it for a record that names its own
 * partition, and then do not ask; so it is only a hint.
 */
public final class NewBatchHint {
  public static final int NONE = -1;

  @SuppressWarnings("ThreadLocalUsage") // A thread may send through several producers.
  private final ThreadLocal<int[]> previous = ThreadLocal.withInitial(() -> new int[] {NONE});

  /** Spares newer clients the look-up above. A thread need only see its own write. */
  private boolean everSet;

  public void set(int partition) {
    everSet = true;
    previous.get()[0] = partition;
  }

  /** The partition that the calling thread's record was probably just given, or {@link #NONE}. */
  public int take() {
    if (!everSet) {
      return NONE;
    }
    int[] slot = previous.get();
    int partition = slot[0];
    slot[0] = NONE;
    return partition;
  }
}
