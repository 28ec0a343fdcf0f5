package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.Timeline;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.PlanVersion;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a topic beside the keys that were analysed.
 *
 * @param timeline all that was read
 * @param since from when the analysis runs, if older traffic was unlike it
 * @param standing null if the plan topic could not be read
 */
record TopicFacts(
    Timeline timeline,
    @Nullable Instant since,
    List<Burst> bursts,
    @Nullable Standing standing,
    boolean compacted,
    List<GroupLag> groups) {
  /** The skew of the columns that end before the analysis starts. */
  OptionalDouble olderSkew(Weight weight) {
    int until = 0;
    while (since != null
        && until < timeline.columns()
        && !timeline.start(until + 1).isAfter(since)) {
      until++;
    }
    return timeline.records(0, until) == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Skew.of(timeline.loads(0, until, weight)));
  }

  Optional<PlanVersion> active() {
    return Optional.ofNullable(standing).map(Standing::active);
  }

  /** A sentence or two on the plan. */
  String describePlan() {
    if (standing == null) {
      return "Not known.";
    }
    PlanVersion active = standing.active();
    if (active == null) {
      return ("None. " + standing.finding()).strip();
    }
    return "Version %d of %s%s. %s"
        .formatted(
            active.version(),
            Text.time(active.publishedAt()),
            active.problem().isEmpty() ? ": " + active.plan() : "",
            standing.finding());
  }
}
