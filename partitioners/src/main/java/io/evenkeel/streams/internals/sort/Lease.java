package io.evenkeel.streams.internals.sort;

import io.evenkeel.streams.internals.time.Panes;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.Provenance;
import java.util.Map;
import java.util.Optional;

/**
 * The windows that one version of a sort's plan has claimed: those that start from one time, and
 * before another. Where claims overlap, the one that is first in the plan topic holds.
 *
 * @param shuffle the id of the sort's repartition topic, so that a reset application starts afresh
 */
record Lease(String shuffle, long from, long until) {
  /** Live traffic gets a version this often, unless its windows are longer. */
  static final int INTERVALS = 10;

  private static final String SHUFFLE = "shuffle";
  private static final String FROM = "from";
  private static final String UNTIL = "until";

  /** The lease in a record's provenance, if it is one of this shuffle. */
  static Optional<Lease> of(PlanLog.Entry entry, String shuffle) {
    Map<String, String> notes = entry.provenance().operator();
    return shuffle.equals(notes.get(SHUFFLE))
        ? Optional.of(
            new Lease(
                shuffle,
                Long.parseLong(notes.getOrDefault(FROM, "0")),
                Long.parseLong(notes.getOrDefault(UNTIL, "0"))))
        : Optional.empty();
  }

  /**
   * A claim for a window. It reaches four times as far for each recent claim, so that a replay or
   * scattered timestamps need few. A window in the future claims none of the present, nor the
   * reverse.
   *
   * @param termMs how long a version should last
   */
  static Lease around(
      String shuffle, long window, long now, long termMs, long sizeMs, long recentClaims) {
    long reach = (long) (Math.max(termMs, sizeMs) * Math.pow(4, (double) recentClaims));
    long future = Panes.plus(now, termMs);
    if (window >= future) {
      // Or one stray timestamp could fix the plan for the days before and after it.
      reach = Math.max(sizeMs, Math.min(reach, (window - now) / 2));
    }
    long from = recentClaims == 0 ? window : window - reach;
    long until = Panes.plus(window, reach);
    return window < future
        ? new Lease(shuffle, from, Math.min(until, future))
        : new Lease(shuffle, Math.max(from, future), until);
  }

  boolean covers(long window) {
    return window >= from && (window < until || until == Long.MAX_VALUE);
  }

  Provenance toProvenance() {
    return new Provenance(
        null,
        null,
        true,
        Map.of(SHUFFLE, shuffle, FROM, Long.toString(from), UNTIL, Long.toString(until)));
  }
}
