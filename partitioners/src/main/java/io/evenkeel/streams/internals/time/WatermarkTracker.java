package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the watermark of one set of {@link Dataflow.Inputs}, for all their tasks on this
 * instance. It is the time of the slowest sender: a sender's time is its committed clock or, if
 * that is later, the {@link Horizon} at the last barrier that it let pass.
 */
final class WatermarkTracker {
  /**
   * The watermarks in one snapshot.
   *
   * @param byTopic each in effect for a task that has read its partition to the snapshot's end
   * @param byTask those of the local gates, where there are any
   * @param slowest a sender that holds them back
   */
  record Round(
      OffsetSnapshot offsets,
      Map<String, Long> byTopic,
      Map<Integer, Long> byTask,
      String slowest) {}

  private final Dataflow flow;
  private final Dataflow.Inputs inputs;
  private final Idleness idleness;
  private final List<Node> outsideSources;
  private final Horizon horizon = new Horizon();
  private final LastChange lastWritten = new LastChange();
  private final LastChange lastSent = new LastChange();
  private final AtomicLong wanted = new AtomicLong(Watermark.NEVER);
  private long wantedBeforeSnapshot = Watermark.NEVER;
  private volatile @Nullable Round round;

  WatermarkTracker(Dataflow flow, Dataflow.Inputs inputs, Idleness idleness) {
    this.flow = flow;
    this.inputs = inputs;
    this.idleness = idleness;
    this.outsideSources =
        flow.upstream(inputs).stream()
            .filter(n -> n.isSource() && !Dataflow.readsShuffle(n))
            .toList();
  }

  /** For tasks: tells of an event time that has arrived, and is not in the future. */
  void want(long eventTime) {
    wanted.accumulateAndGet(eventTime, Math::max);
  }

  /** For tasks: the latest round, if there has been one. */
  @Nullable Round round() {
    return round;
  }

  /** Only what was seen before a snapshot is known to have been written before it. */
  void beforeSnapshot() {
    wantedBeforeSnapshot = wanted.get();
  }

  void update(OffsetSnapshot offsets, Barriers barriers) {
    List<Sender> senders = new ArrayList<>();
    for (String topic : inputs.topics()) {
      flow.writersOf(topic).forEach(sink -> addSenders(senders, sink, offsets, barriers));
    }
    inputs.localGates().forEach(gate -> addSenders(senders, gate, offsets, barriers));

    long latest = wantedBeforeSnapshot;
    long barrier = offsets.time();
    for (Sender sender : senders) {
      // One timestamp from the future must not carry the quiet senders along.
      latest = sender.clock() <= offsets.time() ? Math.max(latest, sender.clock()) : latest;
      barrier = Math.min(barrier, sender.barrier());
    }
    long writtenBy = lastWritten.at(offsets, outsideSources.stream().flatMap(offsets::topicsOf));
    horizon.add(idleness.firstBarrier(latest, writtenBy, lastWritten.seenGrowing), latest);
    long sentBy = lastSent.at(offsets, inputs.topics().stream());
    long allIdle = idleness.whenAllIdle(horizon.latest(), sentBy, barrier);

    Map<String, Long> byTopic = new HashMap<>();
    Map<Integer, Long> byTask = new HashMap<>();
    for (Sender sender : senders) {
      long time = Math.max(timeOf(sender, offsets), allIdle);
      if (inputs.localGates().contains(sender.node())) {
        byTask.merge(sender.task(), time, Math::min);
      } else {
        byTopic.merge(sender.node().topics().get(0), time, Math::min);
      }
    }
    String slowest =
        senders.stream()
            .min(Comparator.comparingLong(sender -> timeOf(sender, offsets)))
            .map(sender -> sender.node().subtopology() + "_" + sender.task())
            .orElse("none");
    round = new Round(offsets, byTopic, byTask, slowest);
  }

  private void addSenders(
      List<Sender> senders, Node node, OffsetSnapshot offsets, Barriers barriers) {
    List<Node> sources = flow.sourcesOf(node.subtopology());
    Optional<String> key = flow.clockBefore(node).map(clock -> Entry.LATEST.of(clock.name()));
    for (int task = 0, tasks = offsets.tasks(sources); task < tasks; task++) {
      long clock =
          key.isEmpty()
              ? Watermark.NEVER
              : offsets.entries(sources, task, key.get()).min().orElse(Watermark.NEVER);
      senders.add(new Sender(node, task, clock, barriers.before(node, task)));
    }
  }

  /** No barrier gets past a clock in the future, so such a clock covers its own last record. */
  private long timeOf(Sender sender, OffsetSnapshot offsets) {
    long clock = sender.clock();
    return clock > offsets.time()
        ? Panes.plus(clock, 1)
        : Math.max(clock, horizon.at(sender.barrier()));
  }

  private record Sender(Node node, int task, long clock, long barrier) {}

  /** When some topics were last seen to grow. The first look counts as a change. */
  private static final class LastChange {
    private long written = -1;
    private long time;
    private boolean seenGrowing;

    long at(OffsetSnapshot offsets, Stream<String> topics) {
      long now = offsets.written(topics);
      seenGrowing |= written >= 0 && now != written;
      time = now == written ? time : offsets.time();
      written = now;
      return time;
    }
  }
}
