package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the rounds of a {@link WatermarkTracker} to one task, as it reads up to their ends. */
final class ClusterWatermark implements Watermark {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterWatermark.class);
  private static final long WARN_AFTER_MS = 60_000;

  /** All turns together stay far below the timeouts of a poll and of a transaction. */
  private static final Duration ALL_TURNS = Duration.ofSeconds(1);

  private static final Duration LONGEST_TURN = Duration.ofMillis(250);

  private final ProcessingContext context;
  private final Dataflow flow;
  private final List<Node> sources;
  private final OffsetMonitor monitor;
  private final WatermarkTracker tracker;
  private final Map<String, Feed> byTopic = new HashMap<>();
  private final Map<String, Feed> byHolder = new HashMap<>();
  private long current = NEVER;
  private long warnAt = Long.MAX_VALUE;

  ClusterWatermark(ProcessingContext context, String holder, Idleness idleness) {
    this.context = context;
    this.flow = Dataflow.of(context);
    Dataflow.Inputs inputs = flow.inputsOf(flow.node(holder));
    this.sources = flow.sourcesOf(inputs.subtopology());
    inputs.topics().forEach(topic -> byTopic.put(topic, new Feed()));
    this.monitor = OffsetMonitor.acquire(context);
    this.tracker = monitor.tracker(inputs, idleness);
    // An early first look tells whether the sources are being written.
    monitor.request();
  }

  @Override
  public void received(String holder) {
    Feed feed = byHolder.get(holder);
    if (feed == null) {
      feed = Dataflow.topicBefore(flow.node(holder)).map(byTopic::get).orElseGet(Feed::new);
      byHolder.put(holder, feed);
    }
    feed.position = context.recordMetadata().map(RecordMetadata::offset).orElse(NEVER) + 1;
  }

  @Override
  public long advance(long wanted) {
    tracker.want(wanted);
    monitor.request();
    WatermarkTracker.Round round = tracker.round();
    int task = context.taskId().partition();
    if (round == null || task >= round.offsets().tasks(sources)) {
      return current;
    }
    long slowest = round.byTask().getOrDefault(task, Long.MAX_VALUE);
    for (Map.Entry<String, Feed> feed : byTopic.entrySet()) {
      List<OffsetSnapshot.Partition> partitions = round.offsets().partitions(feed.getKey());
      if (task < partitions.size()) {
        long time = round.byTopic().getOrDefault(feed.getKey(), NEVER);
        slowest = Math.min(slowest, feed.getValue().advance(time, partitions.get(task)));
      }
    }
    warnIfStuck(slowest <= current && current < wanted, round);
    current = Math.max(current, slowest);
    return current;
  }

  @Override
  public long committed(String key) {
    WatermarkTracker.Round round = tracker.round();
    return round == null
        ? NEVER
        : round.offsets().entries(sources, context.taskId().partition(), key).min().orElse(NEVER);
  }

  @Override
  public Duration turn() {
    return Collections.min(
        List.of(LONGEST_TURN, ALL_TURNS.dividedBy(Math.max(1, monitor.users()))));
  }

  @Override
  public void close() {
    monitor.release();
  }

  private void warnIfStuck(boolean stuck, WatermarkTracker.Round round) {
    long now = context.currentSystemTimeMs();
    if (!stuck) {
      warnAt = Long.MAX_VALUE;
    } else if (warnAt == Long.MAX_VALUE) {
      warnAt = now + WARN_AFTER_MS;
    } else if (now >= warnAt) {
      warnAt = now + WARN_AFTER_MS;
      LOG.warn(
          "Task {} holds records back because task {}, or one before it, has input that it has not committed.",
          context.taskId(),
          round.slowest());
    }
  }

  /** The task's partition of one repartition topic. */
  private static final class Feed {
    final Fences fences = new Fences();
    long position;

    long advance(long time, OffsetSnapshot.Partition partition) {
      return fences.advance(time, partition.end(), Math.max(position, partition.position()));
    }
  }
}
