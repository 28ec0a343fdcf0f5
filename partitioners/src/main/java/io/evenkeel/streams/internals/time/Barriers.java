package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Follows barriers through the topology, as a checkpoint does in Flink, but from offsets alone.
 *
 * <p>A barrier is a wall-clock time. It has passed a node when every record that the outside
 * sources had at that time has passed it, and was committed. That is how a quiet sender is told
 * from one that is stalled or down: only the first lets barriers pass.
 */
final class Barriers {
  private final Dataflow flow;
  private final Map<List<Object>, Fences> fences = new HashMap<>();
  private final Map<List<Object>, Long> known = new HashMap<>();
  private OffsetSnapshot offsets = new OffsetSnapshot(0, Map.of());

  Barriers(Dataflow flow) {
    this.flow = flow;
  }

  void update(OffsetSnapshot snapshot) {
    offsets = snapshot;
    known.clear();
  }

  /** The latest barrier that has passed everything before this node, in one task. */
  long before(Node node, int task) {
    long barrier = offsets.time();
    for (Node parent : node.parents()) {
      barrier = Math.min(barrier, remembered(List.of(parent, task), () -> passed(parent, task)));
    }
    return barrier;
  }

  /** The latest barrier that has passed these sinks in all their tasks. */
  long written(List<Node> sinks) {
    long barrier = offsets.time();
    for (Node sink : sinks) {
      LongSupplier slowest =
          () ->
              IntStream.range(0, offsets.tasks(flow.sourcesOf(sink.subtopology())))
                  .mapToLong(task -> before(sink, task))
                  .min()
                  .orElse(offsets.time());
      barrier = Math.min(barrier, remembered(List.of(sink), slowest));
    }
    return barrier;
  }

  private long passed(Node node, int task) {
    if (node.isSource()) {
      return offsets
          .topicsOf(node)
          .mapToLong(topic -> consumed(node, topic, task))
          .min()
          .orElse(offsets.time());
    }
    if (node.name().endsWith(Dataflow.BALANCE)) {
      return remembered(List.of(node), () -> handedOver(node));
    }
    long barrier = before(node, task);
    if (!Dataflow.isHolder(node)) {
      return barrier;
    }
    List<Node> sources = flow.sourcesOf(node.subtopology());
    long latest =
        offsets.entries(sources, task, Entry.LATEST.of(node.name())).max().orElse(Watermark.NEVER);
    long earliest =
        offsets.entries(sources, task, Entry.EARLIEST.of(node.name())).min().orElse(Long.MAX_VALUE);
    // A record from the future is not waited for.
    return fencesOf(node, task).advance(barrier, Math.min(latest, barrier) + 1, earliest);
  }

  /** While keys move, a record that one task has read may be on its way to any other. */
  private long handedOver(Node receiver) {
    List<Node> source = receiver.parents();
    int tasks = offsets.tasks(source);
    LongSummaryStatistics versions =
        IntStream.range(0, tasks)
            .mapToLong(
                task ->
                    offsets
                        .entries(source, task, Entry.QUIET.of(receiver.name()))
                        .min()
                        .orElse(Watermark.NEVER))
            .summaryStatistics();
    long read =
        IntStream.range(0, tasks)
            .mapToLong(task -> before(receiver, task))
            .min()
            .orElse(Watermark.NEVER);
    boolean quiet = versions.getMin() > 0 && versions.getMin() == versions.getMax();
    return fencesOf(receiver, 0).advance(quiet ? read : Watermark.NEVER, 0, 0);
  }

  private long consumed(Node source, String topic, int task) {
    List<OffsetSnapshot.Partition> partitions = offsets.partitions(topic);
    if (task >= partitions.size()) {
      return offsets.time();
    }
    OffsetSnapshot.Partition input = partitions.get(task);
    long barrier = written(flow.writersOf(source, topic));
    return fencesOf(topic, task).advance(barrier, input.end(), input.position());
  }

  private Fences fencesOf(Object owner, int task) {
    return fences.computeIfAbsent(List.of(owner, task), key -> new Fences());
  }

  /** As {@code computeIfAbsent}, which must not be called from within itself. */
  private long remembered(List<Object> key, LongSupplier barrier) {
    Long value = known.get(key);
    if (value == null) {
      value = barrier.getAsLong();
      known.put(key, value);
    }
    return value;
  }
}
