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
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** A balanced shuffle's neighbours in the running topology. Any thread may use it. */
final class Surroundings {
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

  /** Refuses a store that records also reach by another way, since those would not follow it. */
  void requireOwnStores() {
    for (Node node : flow.nodesOf(receiver.subtopology())) {
      Optional<String> moved = node.stores().stream().filter(balance.stores()::contains).findAny();
      if (moved.isPresent() && !isOnlyBehindReceiver(node)) {
        throw Fatal.error(
            "Store %s moves with the keys of %s, so %s cannot use it too. Give that step a store of its own."
                .formatted(moved.get(), balance.spec().name(), node.name()));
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
            .map(store -> application + "-" + store + "-changelog")
            .toList();
    return new Footprint(
        application,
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
      return "its tasks read other topics too. Write its results to a topic, and merge or join those";
    } else if (otherShuffles(receiver).findAny().isPresent()) {
      return "Streams may size %s by it. Write its results to a topic, and go on from that"
          .formatted(otherShuffles(receiver).findFirst().orElseThrow());
    } else if (!balance.isElastic()) {
      return "streams".equalsIgnoreCase(String.valueOf(config.get("group.protocol")))
          ? "group.protocol=streams never lets a topology change a topic's size. Give balance a function, so that it takes its input's size"
          : "";
    }
    boolean entangled =
        otherShuffles(sender).findAny().isPresent()
            || flow.nodesOf(sender.subtopology()).stream()
                .anyMatch(
                    node ->
                        !node.stores().isEmpty()
                            || Dataflow.readsShuffle(node)
                            || (node.isSource() && node.topics().isEmpty()));
    return entangled
        ? "it takes its size from an input that is a pattern or a repartition topic, or that feeds other stores or shuffles. Give balance a strategy with a size of its own"
        : "";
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
