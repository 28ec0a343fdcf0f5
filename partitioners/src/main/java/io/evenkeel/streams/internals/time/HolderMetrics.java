package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.OperatorMetrics;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** The metrics of a gate or a sort. */
public final class HolderMetrics {
  private HolderMetrics() {}

  public static OperatorMetrics of(
      ProcessingContext context, String operator, LongSupplier held, LongSupplier lag) {
    return new OperatorMetrics(context, operator)
        .add("records-held", "The records that wait for the watermark.", held)
        .add(
            "watermark-lag", "How far the watermark is behind the latest held record, in ms.", lag);
  }
}
