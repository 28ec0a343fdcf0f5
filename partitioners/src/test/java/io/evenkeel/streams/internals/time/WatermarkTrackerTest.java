package io.evenkeel.streams.internals.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.internals.compat.TopologyGraph;
import io.evenkeel.streams.internals.time.OffsetSnapshot.Partition;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.junit.jupiter.api.Test;

/** Two senders before the shuffle {@code a}, and its one receiver before the shuffle {@code b}. */
class WatermarkTrackerTest {
  private static final long NOW = 1_000_000;

  private final Dataflow flow = twoShuffles();
  private final Barriers barriers = new Barriers(flow);
  private Partition middle = new Partition(0, 0, Map.of());

  @Test
  void waitsForTheSlowestSender() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);

    assertThat(round(tracker, NOW, busy(950), new Partition(0, 9, Map.of())))
        .as("one has not started")
        .isEqualTo(Watermark.NEVER);
    assertThat(round(tracker, NOW + 60_000, busy(950), busy(310))).isEqualTo(310);
  }

  @Test
  void waitsAMomentForAnEmptyPartitionOfAFinishedBacklog() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);

    assertThat(round(tracker, NOW, busy(950), quiet(-1))).isEqualTo(Watermark.NEVER);
    assertThat(round(tracker, NOW + 500, busy(950), quiet(-1))).isEqualTo(950);
  }

  @Test
  void waitsSecondsForAQuietSenderInABackfill() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);
    round(tracker, NOW - 60_000, new Partition(0, 0, Map.of()), quiet(-1));

    assertThat(round(tracker, NOW, busy(950), quiet(-1))).isEqualTo(Watermark.NEVER);
    assertThat(round(tracker, NOW + 4999, busy(950), quiet(-1))).isEqualTo(Watermark.NEVER);
    assertThat(round(tracker, NOW + 5000, busy(950), quiet(-1))).isEqualTo(950);
  }

  @Test
  void waitsAMomentForAQuietSenderInLiveTraffic() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);

    assertThat(round(tracker, NOW, busy(NOW - 100), quiet(5))).isEqualTo(5);
    assertThat(round(tracker, NOW + 200, busy(NOW - 100), quiet(5))).isEqualTo(NOW - 100);
  }

  @Test
  void waitsAgainForASenderThatWakes() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);
    round(tracker, NOW, busy(100), quiet(-1));
    round(tracker, NOW + 5000, busy(100), quiet(-1));

    round(tracker, NOW + 6000, busy(950), new Partition(9, 50, clock(150)));

    assertThat(round(tracker, NOW + 60_000, busy(950), new Partition(9, 50, clock(150))))
        .isEqualTo(150);
  }

  @Test
  void aClockFromTheFutureCarriesNoQuietSenderAlong() {
    WatermarkTracker tracker = tracker("a", Idleness.BY_AGE);
    round(tracker, NOW, quiet(NOW + 3_000_000), quiet(400));

    assertThat(round(tracker, NOW + 60_000, quiet(NOW + 3_000_000), quiet(400))).isEqualTo(400);
  }

  @Test
  void aBarrierPassesAGateOnlyWithTheRecordsThatItHeld() {
    WatermarkTracker tracker = tracker("b", Idleness.BY_AGE);
    tracker.want(900);
    String gate = "a" + Dataflow.GATE;
    middle =
        new Partition(7, 7, Map.of(Entry.EARLIEST.of(gate), 200L, Entry.LATEST.of(gate), 800L));
    round(tracker, NOW, quiet(800), quiet(900));
    assertThat(round(tracker, NOW + 60_000, quiet(800), quiet(900))).isEqualTo(Watermark.NEVER);

    middle =
        new Partition(
            7, 7, Map.of(Entry.EARLIEST.of(gate), Long.MAX_VALUE, Entry.LATEST.of(gate), 800L));
    assertThat(round(tracker, NOW + 61_000, quiet(800), quiet(900))).isEqualTo(900);
  }

  @Test
  void whenAllAreIdleASortFollowsTheWallClockAsFarAsItAsks() {
    WatermarkTracker tracker =
        tracker("a", Idleness.after(Duration.ofSeconds(2), latest -> latest + 5000));

    assertThat(round(tracker, NOW, quiet(NOW), quiet(-1))).isEqualTo(Watermark.NEVER);
    assertThat(round(tracker, NOW + 2000, quiet(NOW), quiet(-1))).isEqualTo(NOW + 2000);
    assertThat(round(tracker, NOW + 9000, quiet(NOW), quiet(-1))).isEqualTo(NOW + 5000);
  }

  @Test
  void aWatermarkTakesEffectOnlyAtItsFence() {
    Fences fences = new Fences();

    assertThat(fences.advance(100, 10, 9)).isEqualTo(Watermark.NEVER);
    assertThat(fences.advance(200, 20, 10)).isEqualTo(100);
    LongStream.range(3, 500)
        .forEach(step -> assertThat(fences.advance(100 * step, 10 * step, 19)).isEqualTo(100));
    assertThat(fences.advance(0, 0, 4989)).isLessThan(49_900);
    assertThat(fences.advance(0, 0, 4990)).isEqualTo(49_900);
  }

  private long round(WatermarkTracker tracker, long time, Partition... senders) {
    OffsetSnapshot offsets =
        new OffsetSnapshot(
            time,
            Map.of(
                "in",
                List.of(senders),
                "a-repartition",
                List.of(middle),
                "b-repartition",
                List.of(new Partition(0, 0, Map.of()))));
    tracker.beforeSnapshot();
    barriers.update(offsets);
    tracker.update(offsets, barriers);
    return Collections.min(tracker.round().byTopic().values());
  }

  private WatermarkTracker tracker(String gate, Idleness idleness) {
    return new WatermarkTracker(flow, flow.inputsOf(flow.node(gate + Dataflow.GATE)), idleness);
  }

  private static Partition busy(long clock) {
    return new Partition(5, 9, clock(clock));
  }

  private static Partition quiet(long clock) {
    return new Partition(9, 9, clock(clock));
  }

  private static Map<String, Long> clock(long time) {
    return Map.of(Entry.LATEST.of("a" + Dataflow.CLOCK), time);
  }

  private static Dataflow twoShuffles() {
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.repartitionByKey(
        Evenkeel.repartitionByKey(builder.stream("in"), Repartitioned.as("a")),
        Repartitioned.as("b"));
    return new Dataflow(new TopologyGraph(builder.build().describe().toString()));
  }
}
