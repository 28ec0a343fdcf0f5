package io.evenkeel.sample.internals.sketch;

/**
 * Builds a {@link SortedRun} from keys in order. It keeps the first, the last, and one each time a
 * step of records or of bytes has gone by; so a key that is a step by itself is always kept.
 */
final class Pruner {
  /** As the number of steps, keeps every key. */
  static final int ALL = 0;

  private final SortedRun run;
  private final long recordStep;
  private final long byteStep;
  private long gapRecords;
  private long gapBytes;
  private long mostRecordsDropped;
  private long mostBytesDropped;

  Pruner(int steps, long totalRecords, long totalBytes) {
    run = new SortedRun(steps + steps / 4, 0);
    recordStep = steps == ALL ? 0 : totalRecords / steps + 1;
    byteStep = steps == ALL ? 0 : totalBytes / steps + 1;
  }

  /** Counts the weight of keys that were dropped before. */
  void pass(long records, long bytes) {
    gapRecords += records;
    gapBytes += bytes;
  }

  /** Keeps or drops the key that runs from {@code ends[index]} to the next end. */
  void offer(byte[] keys, int[] ends, int index, long records, long bytes, boolean last) {
    if (gapRecords + records >= recordStep
        || gapBytes + bytes >= byteStep
        || last
        || run.size() == 0) {
      run.append(keys, ends[index], ends[index + 1], records, bytes).setGap(gapRecords, gapBytes);
      gapRecords = 0;
      gapBytes = 0;
    } else {
      pass(records, bytes);
      mostRecordsDropped = Math.max(mostRecordsDropped, records);
      mostBytesDropped = Math.max(mostBytesDropped, bytes);
    }
  }

  /** The run, given the errors that the offered weights already had. */
  SortedRun finish(long recordError, long byteError) {
    return run.withErrors(recordError + mostRecordsDropped, byteError + mostBytesDropped);
  }
}
