package io.evenkeel.streams.internals.time;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.compat.StreamsNames;
import io.evenkeel.streams.internals.compat.TopologyGraph;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * Who waits for whom in the running topology. Every instance works out the same answers from the
 * names of the nodes, so they hold across Kafka's own repartition topics too.
 *
 * <p>A <em>holder</em> is a node that keeps records across commits until the watermark passes: a
 * {@link Gate} that has a store, or a sort.
 */
public final class Dataflow {
  /** What the name of a sort's receiver ends with. */
  public static final String SORT = "-evenkeel-sort";

  /** What the name of a balanced shuffle's receiver ends with. */
  public static final String BALANCE = "-evenkeel-balance";

  static final String CLOCK = "-evenkeel-clock";
  static final String GATE = "-evenkeel-gate";

  /** What the name of a gate's hook ends with, if the gate keeps order only between windows. */
  static final String BY_WINDOW = "-by-window";

  private static final Map<Object, Dataflow> INSTANCES = new WeakHashMap<>();

  /**
   * What the holders that release their records together wait for.
   *
   * @param topics the repartition topics whose senders count
   * @param localGates those behind no shuffle, whose sender is their own task
   */
  record Inputs(int subtopology, Set<String> topics, Set<Node> localGates) {
    /** With no shuffle among them, Streams keeps the inputs in step itself. */
    boolean needAlignment() {
      return !topics.isEmpty();
    }
  }

  private final TopologyGraph graph;
  private final Map<Node, List<Node>> writers = new HashMap<>();
  private final Map<Node, Inputs> inputs = new HashMap<>();
  private final Set<Node> awaited = new HashSet<>();

  Dataflow(TopologyGraph graph) {
    this.graph = graph;
    for (Node source : nodes(Node::isSource)) {
      writers.put(source, nodes(n -> !n.isSource() && n.topics().stream().anyMatch(source::reads)));
    }
    // A topic of the user's that feeds itself is taken for an outside source.
    nodes(n -> n.isSource() && !readsShuffle(n) && upstream(List.of(n), this::feeders).contains(n))
        .forEach(writers::remove);
    nodes(Dataflow::isHolder).forEach(holder -> inputs.put(holder, findInputs(holder)));
    inputs.values().forEach(each -> awaited.addAll(upstream(each)));
  }

  /** The flow of the application instance that runs this task. */
  public static synchronized Dataflow of(ProcessingContext context) {
    return INSTANCES.computeIfAbsent(
        context.metrics(), instance -> new Dataflow(TopologyGraph.of(context)));
  }

  static boolean isHolder(Node node) {
    return node.name().endsWith(SORT) || (node.name().endsWith(GATE) && !node.stores().isEmpty());
  }

  public Node node(String name) {
    return graph.node(name);
  }

  Inputs inputsOf(Node holder) {
    return requireNonNull(inputs.get(holder));
  }

  /** The repartition topic right before a holder, if there is one. */
  static Optional<String> topicBefore(Node holder) {
    Node head = headOfChain(holder);
    return head.isSource() ? Optional.of(head.topics().get(0)) : Optional.empty();
  }

  /** The clock of what this sink or local gate is given, if its promise can be trusted. */
  Optional<Node> clockBefore(Node node) {
    return Optional.of(headOfChain(node)).filter(n -> n.name().endsWith(CLOCK) && isOrdered(n));
  }

  /** Whether some holder waits for the records that pass this node. */
  boolean isAwaited(Node node) {
    return awaited.contains(node);
  }

  /** Whether a node gets its records in their own partition's order, or merged by time. */
  boolean isOrdered(Node node) {
    if (isHolder(node) && inputsOf(node).needAlignment()) {
      return node.stores().stream().noneMatch(store -> store.endsWith(BY_WINDOW));
    }
    return !readsShuffle(node) && node.parents().stream().allMatch(this::isOrdered);
  }

  /** The sinks that write a topic which this source reads. */
  List<Node> writersOf(Node source, String topic) {
    return writers.getOrDefault(source, List.of()).stream().filter(n -> n.writes(topic)).toList();
  }

  List<Node> writersOf(String shuffleTopic) {
    return nodes(node -> node.writes(shuffleTopic));
  }

  public List<Node> readersOf(String topic) {
    return nodes(node -> node.reads(topic));
  }

  public List<Node> nodesOf(int subtopology) {
    return nodes(node -> node.subtopology() == subtopology);
  }

  public List<Node> sourcesOf(int subtopology) {
    return nodes(node -> node.isSource() && node.subtopology() == subtopology);
  }

  /** The sources whose offsets some holder depends on. */
  List<Node> awaitedSources() {
    Set<Integer> subtopologies =
        Stream.concat(awaited.stream(), inputs.keySet().stream())
            .map(Node::subtopology)
            .collect(Collectors.toSet());
    return nodes(node -> node.isSource() && subtopologies.contains(node.subtopology()));
  }

  /** Whether this source's task has a processor that commits its positions when it starts. */
  boolean commitsOnStart(Node source) {
    return awaited.stream()
        .anyMatch(n -> n.subtopology() == source.subtopology() && n.name().endsWith(CLOCK));
  }

  /** Every node that records pass on their way to these inputs. */
  Set<Node> upstream(Inputs of) {
    if (!of.needAlignment()) {
      return Set.of();
    }
    List<Node> ends = new ArrayList<>(nodes(node -> of.topics().stream().anyMatch(node::reads)));
    ends.addAll(of.localGates());
    Set<Node> all = upstream(ends, this::feeders);
    all.addAll(ends);
    return all;
  }

  public static boolean readsShuffle(Node node) {
    return node.isSource() && node.topics().stream().anyMatch(StreamsNames::isInternalTopic);
  }

  /**
   * The gates of a sub-topology release their records together. The exception is an input that is
   * itself fed by one of them, for which they would wait for ever.
   */
  private Inputs findInputs(Node holder) {
    int subtopology = holder.subtopology();
    if (holder.name().endsWith(SORT) || isFedBack(holder)) {
      Set<String> own = topicBefore(holder).map(Set::of).orElse(Set.of());
      return new Inputs(subtopology, own, Set.of());
    }
    List<Node> peers = nodes(node -> node.subtopology() == subtopology && !isFedBack(node));
    return new Inputs(
        subtopology,
        peers.stream()
            .filter(Dataflow::readsShuffle)
            .map(source -> source.topics().get(0))
            .collect(Collectors.toSet()),
        peers.stream()
            .filter(node -> isHolder(node) && topicBefore(node).isEmpty())
            .collect(Collectors.toSet()));
  }

  private boolean isFedBack(Node node) {
    return (node.isSource() || isHolder(node))
        && upstream(List.of(node), n -> waitedForBy(n, node.subtopology())).stream()
            .anyMatch(n -> isHolder(n) && n.subtopology() == node.subtopology());
  }

  /** A holder in another sub-topology may wait for any source of it. */
  private List<Node> waitedForBy(Node node, int own) {
    return isHolder(node) && node.subtopology() != own
        ? sourcesOf(node.subtopology())
        : feeders(node);
  }

  private List<Node> feeders(Node node) {
    return writers.getOrDefault(node, node.parents());
  }

  /** The nodes that are one step or more before these. */
  private static Set<Node> upstream(List<Node> ends, Function<Node, List<Node>> before) {
    Set<Node> found = new HashSet<>();
    for (Deque<Node> open = new ArrayDeque<>(ends); !open.isEmpty(); ) {
      before.apply(open.remove()).stream().filter(found::add).forEach(open::add);
    }
    return found;
  }

  /** Goes up from a node as far as a clock, a holder, a merge or a source. */
  private static Node headOfChain(Node node) {
    Node head = node;
    while (head.parents().size() == 1) {
      head = head.parents().get(0);
      if (head.name().endsWith(CLOCK) || isHolder(head)) {
        break;
      }
    }
    return head;
  }

  private List<Node> nodes(Predicate<Node> where) {
    return graph.nodes().stream().filter(where).toList();
  }
}
