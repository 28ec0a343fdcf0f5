package io.evenkeel.streams.internals.handover;

import io.evenkeel.internals.TopicInspector;
import io.evenkeel.internals.compat.StreamsNames;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import io.evenkeel.streams.internals.time.Dataflow;
import io.evenkeel.streams.internals.time.OffsetReader;
import io.evenkeel.streams.internals.traffic.Coordinator;
import io.evenkeel.topic.internals.Footprint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** A balanced shuffle's neighbours in the running topology. Any thread may use it. */
final class Surroundings {
  /**
   * The stores that our aggregations and samplers have before their shuffles, which hold nothing by
   * key.
   */
  private static final Pattern KEYLESS_STORE = Pattern.compile(".+-(commit|positions)");

  private final Balance<?, ?> balance;
  private final String application;
  private final String topic;
  private final Map<String, Object> config;
  private final Dataflow flow;
  private final Node receiver;
  private final Node sender;

  Surroundings(Balance<?, ?> balance, ProcessingContext context) {
    this.balance = balance;
    this.application = context.applicationId();
    this.topic = balance.spec().topic(context);
    this.config = context.appConfigs();
    this.flow = Dataflow.of(context);
    this.receiver = flow.node(balance.receiver());
    this.sender = flow.node(balance.sender());
  }

  static String changelog(String application, String store) {
    return application + "-" + store + "-changelog";
  }

  /** Refuses a store that would move without some of its records, or stay without them. */
  void requireOwnStores() {
    for (Node node : flow.nodesOf(receiver.subtopology())) {
      for (String store : node.stores()) {
        boolean moves = balance.stores().contains(store);
        if (moves && !isOnlyBehindReceiver(node)) {
          throw Fatal.error(
              "Store %s moves with the keys of %s, so %s cannot use it too. Give that step a store of its own."
                  .formatted(store, balance.spec().name(), node.name()));
        } else if (!moves
            && !node.equals(receiver)
            && isBehindReceiver(node)
            && !KEYLESS_STORE.matcher(store).matches()) {
          throw Fatal.error(
              "Store %s would stay behind when %s moves a key. Give it to the balanced stream's processValues, or repartition first."
                  .formatted(store, balance.spec().name()));
        }
      }
    }
  }

  Footprint footprint(TopicInspector cluster) {
    List<String> inputs =
        balance.isElastic()
            ? flow.sourcesOf(sender.subtopology()).stream()
                .flatMap(source -> source.topics().stream())
                .sorted()
                .toList()
            : List.of();
    List<String> changelogs =
        flow.nodesOf(receiver.subtopology()).stream()
            .flatMap(node -> node.stores().stream())
            .distinct()
            .sorted()
            .map(store -> changelog(application, store))
            .toList();
    return new Footprint(
        application,
        cluster.topicId(topic).toString(),
        cluster.partitionCount(topic),
        inputs,
        changelogs,
        List.copyOf(balance.outputs()),
        obstacle());
  }

  TaskOffsets offsets() {
    List<Node> inputs = flow.sourcesOf(sender.subtopology());
    Node shuffle = receiver.parents().get(0);
    List<Node> all = Stream.concat(inputs.stream(), Stream.of(shuffle)).distinct().toList();
    return new TaskOffsets(
        new OffsetReader(application, config, flow, all), inputs, shuffle, receiver.name());
  }

  private boolean isBehindReceiver(Node node) {
    return node.equals(receiver) || node.parents().stream().anyMatch(this::isBehindReceiver);
  }

  private boolean isOnlyBehindReceiver(Node node) {
    return node.equals(receiver)
        || (!node.isSource() && node.parents().stream().allMatch(this::isOnlyBehindReceiver));
  }

  /**
   * Streams would resize other topics along with this one, and their keys would leave their state
   * behind.
   */
  private String obstacle() {
    if (flow.sourcesOf(receiver.subtopology()).size() > 1) {
      return "its tasks read other topics too. Write its results to a topic through toStream(), and merge or join that";
    } else if (otherShuffles(receiver).findAny().isPresent()) {
      return "Streams may size %s by it. Write its results to a topic through toStream(), and go on from that"
          .formatted(otherShuffles(receiver).findFirst().orElseThrow());
    } else if (balance.outputs().stream()
        .flatMap(output -> flow.readersOf(output).stream())
        .anyMatch(this::feedsState)) {
      return "a topic that would grow with it feeds other stores or shuffles of the application. Write that through toStream()";
    } else if (!balance.isElastic()) {
      return "streams".equalsIgnoreCase(String.valueOf(config.get("group.protocol")))
          ? "group.protocol=streams never lets a topology change a topic's size. Give balance a function, so that it takes its input's size"
          : "";
    }
    boolean entangled =
        feedsState(sender)
            || flow.sourcesOf(sender.subtopology()).stream()
                .anyMatch(source -> Dataflow.readsShuffle(source) || source.topics().isEmpty());
    return entangled
        ? "it takes its size from an input that is a pattern or a repartition topic, or that feeds other stores or shuffles. Give balance a strategy with a size of its own"
        : "";
  }

  private boolean feedsState(Node beside) {
    return otherShuffles(beside).findAny().isPresent()
        || flow.nodesOf(beside.subtopology()).stream().anyMatch(node -> !node.stores().isEmpty());
  }

  private Stream<String> otherShuffles(Node beside) {
    Set<String> own =
        Set.of(
            balance.spec().name() + "-repartition",
            Coordinator.topicOf(balance.spec()) + "-repartition");
    return flow.nodesOf(beside.subtopology()).stream()
        .filter(node -> !node.isSource())
        .flatMap(node -> node.topics().stream())
        .filter(topic -> StreamsNames.isInternalTopic(topic) && !own.contains(topic));
  }
}
