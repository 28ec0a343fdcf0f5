package io.evenkeel.streams.internals.compat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * Which topics feed each sub-topology. A processor is not told, so this reads the application's
 * {@code topology-description} metric.
 */
public final class SourceTopics {
  private static final Pattern LINE =
      Pattern.compile(
          "^\\s*(?:Sub-topology: (?<id>\\d+)"
              + "|Source: \\S+ \\(topics: (?:\\[(?<names>[\\w., -]+)]|(?<pattern>.+))\\)$"
              + "|Sink: \\S+ \\(topic: (?<sink>\\S+)\\)$)",
          Pattern.MULTILINE);

  private final Map<Integer, Set<String>> sources = new HashMap<>();
  private final Map<Integer, Set<String>> sinks = new HashMap<>();

  /** The topics that the description names, out of those that exist. */
  public SourceTopics(String description, String applicationId, Set<String> existing) {
    int id = 0;
    for (Matcher line = LINE.matcher(description); line.find(); ) {
      if (line.group("id") != null) {
        id = Integer.parseInt(line.group("id"));
      } else if (line.group("pattern") != null) {
        existing.stream()
            .filter(Pattern.compile(line.group("pattern")).asMatchPredicate())
            .forEach(of(sources, id)::add);
      } else {
        boolean isSink = line.group("sink") != null;
        for (String name : List.of(line.group(isSink ? "sink" : "names").split(", "))) {
          // The description gives internal topics without their prefix.
          String internal = applicationId + "-" + name;
          boolean isInternal =
              (name.endsWith("-repartition") || name.endsWith("-topic"))
                  && existing.contains(internal);
          of(isSink ? sinks : sources, id).add(isInternal ? internal : name);
        }
      }
    }
  }

  public static String description(ProcessingContext context) {
    return context.metrics().metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("topology-description"))
        .map(metric -> String.valueOf(metric.metricValue()))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "sortByKey needs the metric topology-description, which Streams lacks here."));
  }

  /** What this sub-topology reads. */
  public Set<String> readBy(int subtopology) {
    return of(sources, subtopology);
  }

  /** What the sub-topologies read whose output reaches this one, however indirectly. */
  public Set<String> upstreamOf(int subtopology) {
    Set<String> upstream = new HashSet<>();
    Set<Integer> visited = new HashSet<>(Set.of(subtopology));
    Deque<String> open = new ArrayDeque<>(readBy(subtopology));
    while (!open.isEmpty()) {
      String topic = open.remove();
      sinks.forEach(
          (writer, written) -> {
            if (written.contains(topic) && visited.add(writer)) {
              upstream.addAll(readBy(writer));
              open.addAll(readBy(writer));
            }
          });
    }
    return upstream;
  }

  private static Set<String> of(Map<Integer, Set<String>> topics, int subtopology) {
    return topics.computeIfAbsent(subtopology, id -> new HashSet<>());
  }
}
