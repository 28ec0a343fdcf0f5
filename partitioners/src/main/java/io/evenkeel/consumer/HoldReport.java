package io.evenkeel.consumer;

import io.evenkeel.internals.MetricRegistries;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Metrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows held partitions in the log and the metrics. */
final class HoldReport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OrderedConsumer.class);
  private static final String GROUP = "evenkeel-order-metrics";
  private static final long FIRST_WARNING_MS = 5000;
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Metrics registry;
  private final String group;
  private volatile List<Hold> holds = List.of();
  private long warnAtNanos = System.nanoTime();

  HoldReport(ConsumerSettings settings) {
    group = settings.group();
    registry = MetricRegistries.open("kafka.consumer", settings.forKafka());
    Map<String, String> tags = Map.of("client-id", settings.clientId());
    registry.addMetric(
        new MetricName("held-partitions", GROUP, "The partitions that wait for others.", tags),
        (Measurable) (config, now) -> holds.size());
    registry.addMetric(
        new MetricName("held-ms-max", GROUP, "The longest that one of them has waited.", tags),
        (Measurable)
            (config, now) -> (double) holds.stream().mapToLong(Hold::millis).max().orElse(0));
    registry.addMetric(
        new MetricName("waits-for", GROUP, "What each waits for.", tags),
        (Gauge<String>)
            (config, now) -> holds.stream().map(Hold::toString).collect(Collectors.joining("; ")));
  }

  void show(Collection<Hold> now) {
    holds = List.copyOf(now);
    if (System.nanoTime() - warnAtNanos >= 0) {
      for (Hold hold : holds) {
        if (hold.millis() >= FIRST_WARNING_MS) {
          LOG.warn(
              "To keep a moved key in order in group {}, {}. It has for {} s.",
              group,
              hold,
              hold.millis() / 1000);
          warnAtNanos = System.nanoTime() + WARNING_NANOS;
        }
      }
    }
  }

  @Override
  public void close() {
    registry.close();
  }
}
