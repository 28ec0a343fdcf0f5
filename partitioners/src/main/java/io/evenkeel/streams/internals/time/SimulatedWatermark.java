package io.evenkeel.streams.internals.time;

import java.time.Duration;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** The watermark under {@code TopologyTestDriver}, whose only sender is never behind. */
final class SimulatedWatermark implements Watermark {
  private final ProcessingContext context;
  private final Idleness idleness;
  private long lastReceived;

  SimulatedWatermark(ProcessingContext context, Idleness idleness) {
    this.context = context;
    this.idleness = idleness;
  }

  @Override
  public void received(String holder) {
    lastReceived = context.currentSystemTimeMs();
  }

  @Override
  public long advance(long wanted) {
    long latest = context.currentStreamTimeMs();
    return Math.max(
        latest, idleness.whenAllIdle(latest, lastReceived, context.currentSystemTimeMs()));
  }

  @Override
  public long committed(String key) {
    return Long.MAX_VALUE;
  }

  @Override
  public Duration turn() {
    return Duration.ofDays(1);
  }

  @Override
  public void close() {}
}
