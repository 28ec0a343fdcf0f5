package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.OffsetReader;
import io.evenkeel.streams.internals.time.OffsetSnapshot;
import java.util.List;
import java.util.stream.IntStream;

/** What the tasks of a balanced shuffle have committed, as the cluster tells it. */
final class TaskOffsets implements AutoCloseable {
  private final OffsetReader reader;
  private final List<Node> inputs;
  private final List<Node> shuffle;
  private final String receiver;

  /**
   * Takes over a reader of these sources.
   *
   * @param inputs the sources of the senders' tasks
   */
  TaskOffsets(OffsetReader reader, List<Node> inputs, Node shuffle, String receiver) {
    this.reader = reader;
    this.inputs = inputs;
    this.shuffle = List.of(shuffle);
    this.receiver = receiver;
  }

  /**
   * The partitions that the senders read, and those that the receivers do.
   *
   * @param exported the latest version whose state every receiver has sent
   */
  record Queues(List<Queue> inputs, List<Queue> shuffle, int exported) {}

  Queues queues() {
    OffsetSnapshot now = reader.readOrThrow();
    return new Queues(
        queuesOf(inputs, now),
        queuesOf(shuffle, now),
        IntStream.range(0, now.tasks(shuffle))
            .map(task -> entry(now, task, Entry.EXPORTED))
            .min()
            .orElse(0));
  }

  /** How many receiving tasks have run. */
  long receiversStarted() {
    reader.forgetLayout();
    OffsetSnapshot now = reader.readOrThrow();
    return IntStream.range(0, now.tasks(shuffle))
        .filter(task -> entry(now, task, Entry.VERSION) > 0)
        .count();
  }

  /** The latest version whose moves are over in every task, for every sender that exists. */
  int settled() {
    reader.forgetLayout();
    OffsetSnapshot now = reader.readOrThrow();
    return IntStream.range(0, now.tasks(shuffle))
        .map(
            task ->
                entry(now, task, Entry.COUNT) < now.tasks(inputs)
                    ? 0
                    : entry(now, task, Entry.VERSION))
        .min()
        .orElse(0);
  }

  @Override
  public void close() {
    reader.close();
  }

  private List<Queue> queuesOf(List<Node> sources, OffsetSnapshot now) {
    return sources.stream()
        .flatMap(now::topicsOf)
        .flatMap(topic -> now.partitions(topic).stream())
        .map(
            partition ->
                new Queue(
                    partition.position()
                        - partition.metadata().getOrDefault(Entry.PARKED.of(receiver), 0L),
                    partition.end(),
                    partition.metadata().getOrDefault(Entry.SLOW.of(receiver), 0L) > 0))
        .toList();
  }

  private int entry(OffsetSnapshot now, int task, Entry entry) {
    return (int) now.entries(shuffle, task, entry.of(receiver)).min().orElse(0);
  }
}
