package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;

/** Which partitions an ordered change would hold, and behind what lag. */
public final class Waits {
  /** A backlog is long if it holds more than a few records that are older than this. */
  private static final Duration LONG = Duration.ofSeconds(10);

  private static final int FEW = 100;
  private static final int LISTED = 8;

  private final List<GroupLag> groups;
  private final long[] recent;

  /** Reads the lag of the groups that read the topic now. */
  public Waits(TopicSource topic) {
    groups = GroupLag.of(topic).stream().filter(group -> !group.members().isEmpty()).toList();
    try (TopicScan scan =
        new TopicScan(
            ClientSettings.from(topic.config()),
            topic.name(),
            IsolationLevel.READ_COMMITTED,
            false)) {
      Offsets since =
          new Span(Instant.now().minus(LONG), null, Long.MAX_VALUE)
              .resolve(scan, topic.partitions());
      recent = IntStream.range(0, topic.partitions()).mapToLong(since::size).toArray();
    }
  }

  /** Whether a group reads the topic with {@code OrderedConsumer}, and so needs order. */
  public boolean hasOrderedReaders() {
    return groups.stream().anyMatch(GroupLag::ordered);
  }

  public boolean hasLongBacklog() {
    return IntStream.range(0, recent.length).anyMatch(this::isLong);
  }

  /** The partitions that have keys of their own, and would wait behind a long backlog. */
  public List<Integer> busyBehindBacklog(Plan before, Plan after) {
    Transition transition = Transition.between(before, after);
    return Transition.inUse(before).stream()
        .sorted()
        .filter(p -> transition.sourcesOf(p).stream().anyMatch(this::isLong))
        .toList();
  }

  /** A line for each set of partitions that wait for the same others. */
  public List<String> describe(Plan before, Plan after) {
    Transition transition = Transition.between(before, after);
    Map<Set<Integer>, List<Integer>> waiting = new LinkedHashMap<>();
    for (int p = 0; p < after.partitions(); p++) {
      waiting.computeIfAbsent(transition.sourcesOf(p), any -> new ArrayList<>()).add(p);
    }
    waiting.remove(Set.of());
    List<String> lines = new ArrayList<>();
    waiting.entrySet().stream()
        .limit(LISTED)
        .forEach(
            wait ->
                lines.add(
                    "%s will wait for %s, %s."
                        .formatted(
                            named(wait.getValue()),
                            named(wait.getKey()).toLowerCase(Locale.ROOT),
                            lagOf(wait.getKey()))));
    lines.add(
        waiting.size() > LISTED
            ? "More partitions will wait likewise."
            : waiting.isEmpty() ? "No partition will wait." : "No other partition will wait.");
    return lines;
  }

  private String lagOf(Set<Integer> sources) {
    ToLongFunction<GroupLag> lag =
        group -> sources.stream().mapToLong(p -> lagOf(group, p)).max().orElse(0);
    return groups.stream()
        .filter(GroupLag::ordered)
        .max(Comparator.comparingLong(lag))
        .map(
            group ->
                "where the group %s lags by %s%s"
                    .formatted(
                        group.id(),
                        Text.count(lag.applyAsLong(group), "offset"),
                        sources.stream().anyMatch(this::isLong)
                            ? ", or more than " + LONG.toSeconds() + " s"
                            : ""))
        .orElse("which no OrderedConsumer reads now");
  }

  private boolean isLong(int partition) {
    return partition < recent.length
        && groups.stream()
            .anyMatch(
                group -> group.ordered() && lagOf(group, partition) > recent[partition] + FEW);
  }

  private static long lagOf(GroupLag group, int partition) {
    return partition < group.lags().size() ? group.lags().get(partition) : 0;
  }

  public static String named(Collection<Integer> partitions) {
    return (partitions.size() == 1 ? "Partition " : "Partitions ")
        + Text.shorten(
            partitions.stream().map(String::valueOf).collect(Collectors.joining(", ")), 80);
  }
}
