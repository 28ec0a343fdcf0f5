package io.evenkeel.streams.internals.compat;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of the running topology. A processor is not told them, so this reads the application's
 * {@code topology-description} metric. Internal topics have no application id in their names.
 */
public final class TopologyGraph {
  private static final Pattern LINE =
      Pattern.compile(
          "^\\s*(?:Sub-topology: (?<id>\\d+)"
              + "|(?<kind>Source|Processor|Sink): (?<name>\\S+) \\("
              + "(?:topics?|stores|extractor class): (?:\\[(?<list>[\\w., -]*)]|(?<text>.+))\\)$"
              + "|<-- (?<parents>.+)$)",
          Pattern.MULTILINE);

  private final Map<String, Node> nodes = new LinkedHashMap<>();

  public TopologyGraph(String description) {
    Map<Node, List<String>> parents = new HashMap<>();
    int subtopology = 0;
    Node last = null;
    for (Matcher line = LINE.matcher(description); line.find(); ) {
      if (line.group("id") != null) {
        subtopology = Integer.parseInt(line.group("id"));
      } else if (line.group("kind") != null) {
        last = new Node(line, subtopology);
        nodes.put(last.name, last);
      } else if (last != null) {
        parents.put(last, split(line.group("parents")));
      }
    }
    // The topic that a commit signal needs on Streams 3.9 stays empty, and so feeds nothing.
    List<Node> empty = nodes.values().stream().filter(this::readsSignalTopic).toList();
    nodes.values().removeAll(empty);
    parents.forEach(
        (node, names) ->
            names.stream().map(nodes::get).filter(Objects::nonNull).forEach(node.parents::add));
  }

  public static TopologyGraph of(ProcessingContext context) {
    return context.metrics().metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("topology-description"))
        .map(metric -> new TopologyGraph(String.valueOf(metric.metricValue())))
        .findAny()
        .orElseThrow(() -> Reflection.unsupported("the metric topology-description", null));
  }

  public Collection<Node> nodes() {
    return nodes.values();
  }

  public Node node(String name) {
    return requireNonNull(nodes.get(name), name);
  }

  private boolean readsSignalTopic(Node node) {
    return node.isSource()
        && node.topics.stream()
            .anyMatch(
                t -> nodes.containsKey(t.replaceFirst("-commit-repartition$", "-commit-none")));
  }

  private static List<String> split(@Nullable String names) {
    return names == null || names.isEmpty() ? List.of() : List.of(names.split(", "));
  }

  /** A source, a processor or a sink. */
  public static final class Node {
    private final String name;
    private final int subtopology;
    private final boolean isSource;
    private final List<String> topics;
    private final List<String> stores;
    private final @Nullable Pattern pattern;
    private final List<Node> parents = new ArrayList<>();

    private Node(Matcher line, int subtopology) {
      this.name = line.group("name");
      this.subtopology = subtopology;
      String kind = line.group("kind");
      String text = line.group("text");
      List<String> list = split(line.group("list"));
      this.isSource = kind.equals("Source");
      this.topics = isSource ? list : kind.equals("Sink") ? split(text) : List.of();
      this.stores = kind.equals("Processor") ? list : List.of();
      this.pattern = isSource && text != null ? Pattern.compile(text) : null;
    }

    public String name() {
      return name;
    }

    public int subtopology() {
      return subtopology;
    }

    public boolean isSource() {
      return isSource;
    }

    /** The topics that a source or a sink names. */
    public List<String> topics() {
      return topics;
    }

    public List<String> stores() {
      return stores;
    }

    public List<Node> parents() {
      return parents;
    }

    public boolean reads(String topic) {
      return isSource
          && (pattern == null ? topics.contains(topic) : pattern.matcher(topic).matches());
    }

    public boolean writes(String topic) {
      return !isSource && topics.contains(topic);
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
