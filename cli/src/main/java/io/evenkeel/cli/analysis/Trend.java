package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.Timeline;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.Weight;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What a {@link Timeline} shows: when the balance last changed, and the bursts before that. */
public record Trend(Timeline timeline) {
  /** With this many records a partition, chance changes its load by 7%. */
  private static final int RECORDS_TO_JUDGE = 200;

  /** With this many, a marked burst still shows. */
  private static final int RECORDS_TO_SEE_A_BURST = 20;

  private static final double BURST_SKEW = 1.5;
  private static final double SIGNIFICANT = 4;

  /** A stretch of time in which one partition got far more than its share. */
  record Episode(Instant from, Instant until) {
    Duration length() {
      return Duration.between(from, until);
    }
  }

  /** The column from which the traffic has been as it is now; 0 if it always was. */
  public int lastChange() {
    int change = lastChange(Weight.RECORDS);
    boolean bytesAlone =
        change == 0
            && !isUneven(
                back(timeline.columns(), RECORDS_TO_JUDGE),
                timeline.columns(),
                Weight.RECORDS,
                Skew.EVEN);
    return bytesAlone ? lastChange(Weight.BYTES) : change;
  }

  /** The newest first. */
  List<Episode> episodes() {
    List<Episode> episodes = new ArrayList<>();
    int later = -1;
    for (int until = timeline.columns(), from; until > 0; until = from) {
      from = back(until, RECORDS_TO_SEE_A_BURST);
      int fullest =
          isUneven(from, until, Weight.RECORDS, BURST_SKEW)
              ? fullest(from, until, Weight.RECORDS)
              : -1;
      if (fullest >= 0) {
        Instant end =
            fullest == later ? episodes.remove(episodes.size() - 1).until() : timeline.start(until);
        episodes.add(new Episode(timeline.start(from), end));
      }
      later = fullest;
    }
    return episodes;
  }

  private int lastChange(Weight weight) {
    int end = timeline.columns();
    int tail = back(end, RECORDS_TO_JUDGE);
    if (isUneven(tail, end, weight, weight == Weight.BYTES ? BURST_SKEW : Skew.EVEN)) {
      int partition = fullest(tail, end, weight);
      int start = startOfSurge(partition, (1 + load(tail, end, partition, weight)) / 2, weight);
      return start > 0
              && exceeds(start, end, back(start, RECORDS_TO_JUDGE), start, partition, weight)
          ? start
          : 0;
    }
    for (int until = tail, from; until > 0; until = from) {
      from = back(until, RECORDS_TO_JUDGE);
      if (isUneven(from, until, weight, BURST_SKEW)
          && exceeds(from, until, until, end, fullest(from, until, weight), weight)) {
        return until;
      }
    }
    return 0;
  }

  /** A change point by cumulative sums: from there on, the load is furthest above this level. */
  private int startOfSurge(int partition, double level, Weight weight) {
    int best = 0;
    double sum = 0;
    double highest = 0;
    for (int column = timeline.columns() - 1; column >= 0; column--) {
      long[] loads = timeline.loads(column, column + 1, weight);
      sum += (double) loads[partition] - level * Arrays.stream(loads).average().orElseThrow();
      if (sum > highest) {
        highest = sum;
        best = column;
      }
    }
    return timeline.records(0, best) == 0 ? 0 : best;
  }

  /** Whether a partition's load in one stretch is clearly above that in another. */
  private boolean exceeds(
      int from, int until, int otherFrom, int otherUntil, int partition, Weight weight) {
    double high = load(from, until, partition, weight);
    double low = load(otherFrom, otherUntil, partition, weight);
    double variance =
        timeline.partitions()
            * (high / (double) timeline.records(from, until)
                + Math.max(1, low) / (double) timeline.records(otherFrom, otherUntil));
    return low < (1 + high) / 2 && high - low > SIGNIFICANT * Math.sqrt(variance);
  }

  /** A partition's load over the mean. */
  private double load(int from, int until, int partition, Weight weight) {
    long[] loads = timeline.loads(from, until, weight);
    return (double) loads[partition] / Arrays.stream(loads).average().orElseThrow();
  }

  private boolean isUneven(int from, int until, Weight weight, double above) {
    return Skew.of(timeline.loads(from, until, weight))
        > Math.max(above, Skew.byChance(timeline.partitions(), timeline.records(from, until)));
  }

  private int fullest(int from, int until, Weight weight) {
    long[] loads = timeline.loads(from, until, weight);
    return IntStream.range(0, loads.length)
        .reduce((a, b) -> loads[b] > loads[a] ? b : a)
        .orElseThrow();
  }

  /** The column from which, up to this one, there are so many records a partition; or else 0. */
  private int back(int until, int recordsEach) {
    int from = until - 1;
    while (from > 0 && timeline.records(from, until) < (long) recordsEach * timeline.partitions()) {
      from--;
    }
    return from;
  }
}
