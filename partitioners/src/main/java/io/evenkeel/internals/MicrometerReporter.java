package io.evenkeel.internals;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tag;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Puts a client's numbers in Micrometer's global registry, which Spring Boot's registries join.
 * {@code plan-version} becomes {@code evenkeel.plan.version}. Load this only if Micrometer is
 * there.
 */
final class MicrometerReporter implements MetricsReporter {
  private static final String COUNTER = "-total";

  private final Map<MetricName, Meter> meters = new ConcurrentHashMap<>();

  @Override
  public void init(List<KafkaMetric> metrics) {
    metrics.forEach(this::metricChange);
  }

  @Override
  public void metricChange(KafkaMetric metric) {
    MetricName name = metric.metricName();
    if (!(metric.metricValue() instanceof Double)) {
      return;
    }
    String dotted = "evenkeel." + name.name().replace(COUNTER, "").replace('-', '.');
    List<Tag> tags =
        name.tags().entrySet().stream()
            .map(tag -> Tag.of(tag.getKey().replace('-', '.'), tag.getValue()))
            .toList();
    meters.put(
        name,
        name.name().endsWith(COUNTER)
            ? FunctionCounter.builder(dotted, metric, MicrometerReporter::value)
                .tags(tags)
                .description(name.description())
                .register(Metrics.globalRegistry)
            : Gauge.builder(dotted, metric, MicrometerReporter::value)
                .tags(tags)
                .description(name.description())
                .register(Metrics.globalRegistry));
  }

  @Override
  public void metricRemoval(KafkaMetric metric) {
    Optional.ofNullable(meters.remove(metric.metricName()))
        .ifPresent(Metrics.globalRegistry::remove);
  }

  @Override
  public void close() {
    meters.values().forEach(Metrics.globalRegistry::remove);
    meters.clear();
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  private static double value(KafkaMetric metric) {
    return (Double) metric.metricValue();
  }
}
