package io.evenkeel.streams.internals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.MeasurableStat;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** The metrics of one operator in one task, among the application's own. */
public final class OperatorMetrics implements AutoCloseable {
  public static final String GROUP = "stream-evenkeel-metrics";

  private final StreamsMetrics registry;
  private final Map<String, String> tags;
  private final List<Sensor> sensors = new ArrayList<>();

  public OperatorMetrics(ProcessingContext context, String operator) {
    this.registry = context.metrics();
    this.tags =
        Map.of(
            "thread-id", Thread.currentThread().getName(),
            "task-id", context.taskId().toString(),
            "operator", operator);
  }

  /** Adds a metric, which other threads read at any time. */
  public OperatorMetrics add(String name, String description, LongSupplier value) {
    Sensor sensor = registry.addSensor(GROUP + tags + name, Sensor.RecordingLevel.INFO);
    sensor.add(new MetricName(name, GROUP, description, tags), new Gauge(value));
    sensors.add(sensor);
    return this;
  }

  public OperatorMetrics addDropped(LongSupplier records) {
    return add(
        "records-dropped-total", "The records that came too late for every window.", records);
  }

  @Override
  public void close() {
    sensors.forEach(registry::removeSensor);
    sensors.clear();
  }

  private record Gauge(LongSupplier value) implements MeasurableStat {
    @Override
    public double measure(MetricConfig config, long now) {
      return (double) value.getAsLong();
    }

    @Override
    public void record(MetricConfig config, double ignored, long now) {}
  }
}
