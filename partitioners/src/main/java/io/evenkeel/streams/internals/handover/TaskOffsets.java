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

  List<BacklogWatch.Queue> queues() {
    return reader.readOrThrow().partitions(shuffle.get(0).topics().get(0)).stream()
        .map(partition -> new BacklogWatch.Queue(partition.position(), partition.end()))
        .toList();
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

  private int entry(OffsetSnapshot now, int task, Entry entry) {
    return (int) now.entries(shuffle, task, entry.of(receiver)).min().orElse(0);
  }
}
