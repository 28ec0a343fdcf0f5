package io.evenkeel.cli.source;

import io.evenkeel.sample.Weight;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * The records and bytes of each partition over time, in up to 60 columns. The newest 30 are a
 * minute wide at most, so that a fresh surge shows however long the topic's history is.
 */
public final class Timeline {
  private static final int RECENT_COLUMNS = 30;
  private static final long NARROWEST_MS = 1000;
  private static final long WIDEST_RECENT_MS = 60_000;

  /** Where each column starts, and then where the last one ends. */
  private final long[] edges;

  private final long[][] records;
  private final long[][] bytes;
  private int column;

  /** For timestamps from the first to the last. Any others count in the outermost columns. */
  public Timeline(long first, long last, int partitions) {
    long span = Math.max(1, last + 1 - first);
    long width = Math.max(NARROWEST_MS, Math.min(WIDEST_RECENT_MS, span / (2 * RECENT_COLUMNS)));
    long recentFrom = last + 1 - RECENT_COLUMNS * width;
    long olderWidth = Math.max(width, (recentFrom - first + RECENT_COLUMNS - 1) / RECENT_COLUMNS);
    Deque<Long> found = new ArrayDeque<>(List.of(last + 1));
    do {
      found.push(found.element() - (found.element() > recentFrom ? width : olderWidth));
    } while (found.element() > first);
    edges = found.stream().mapToLong(Long::longValue).toArray();
    edges[0] = Math.min(first, last);
    records = new long[edges.length - 1][partitions];
    bytes = new long[edges.length - 1][partitions];
  }

  public void add(int partition, long timestamp, long size) {
    if (timestamp < edges[column] || timestamp >= edges[column + 1]) {
      int found = Arrays.binarySearch(edges, timestamp);
      column = Math.max(0, Math.min(columns() - 1, found < 0 ? ~found - 1 : found));
    }
    records[column][partition]++;
    bytes[column][partition] += size;
  }

  public int columns() {
    return records.length;
  }

  public int partitions() {
    return records[0].length;
  }

  /** When a column starts; for {@link #columns}, when the last one ends. */
  public Instant start(int at) {
    return Instant.ofEpochMilli(edges[at]);
  }

  /** What each partition got from one column up to another, which is left out. */
  public long[] loads(int from, int until, Weight weight) {
    long[][] cells = weight == Weight.RECORDS ? records : bytes;
    long[] loads = new long[partitions()];
    Arrays.setAll(loads, p -> Arrays.stream(cells, from, until).mapToLong(each -> each[p]).sum());
    return loads;
  }

  public long records(int from, int until) {
    return Arrays.stream(records, from, until).flatMapToLong(Arrays::stream).sum();
  }
}
