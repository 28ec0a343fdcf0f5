package io.evenkeel.producer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.MetricsContext;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * One partitioner's metrics, reported to JMX and to the producer's {@code metric.reporters}.
 *
 * <p>They have a registry of their own. Joining the producer's takes {@code Monitorable}, and a
 * class that implements that cannot be loaded by clients 3.9 and 4.0.
 */
final class PartitionerMetrics implements AutoCloseable {
  private static final String NAMESPACE = "kafka.producer";
  private static final String TOPIC_GROUP = "evenkeel-topic-metrics";
  private static final String PARTITION_GROUP = "evenkeel-partition-metrics";

  private final String clientId;
  private final Metrics registry;

  PartitionerMetrics(PartitionerConfig config) {
    String setting = ProducerConfig.METRIC_REPORTER_CLASSES_CONFIG;
    AbstractConfig producer =
        new AbstractConfig(
            new ConfigDef().define(setting, ConfigDef.Type.LIST, "", ConfigDef.Importance.LOW, ""),
            config.originals(),
            false);
    List<MetricsReporter> reporters =
        new ArrayList<>(producer.getConfiguredInstances(setting, MetricsReporter.class));
    if (reporters.stream().noneMatch(JmxReporter.class::isInstance)) {
      JmxReporter jmx = new JmxReporter();
      jmx.configure(config.originals());
      reporters.add(jmx);
    }
    MetricsContext context =
        new KafkaMetricsContext(NAMESPACE, producer.originalsWithPrefix("metrics.context."));
    this.clientId = config.clientId();
    this.registry = new Metrics();
    for (MetricsReporter reporter : reporters) {
      reporter.contextChange(context);
    }
    // The registry counts its own metrics under a name that the producer's registry has taken.
    List.copyOf(registry.metrics().keySet()).forEach(registry::removeMetric);
    reporters.forEach(registry::addReporter);
  }

  Group topic(String topic) {
    return new Group(TOPIC_GROUP, tags(topic));
  }

  Group partition(String topic, int partition) {
    Map<String, String> tags = tags(topic);
    tags.put("partition", String.valueOf(partition));
    return new Group(PARTITION_GROUP, tags);
  }

  @Override
  public void close() {
    registry.close();
  }

  private Map<String, String> tags(String topic) {
    Map<String, String> tags = new LinkedHashMap<>();
    tags.put("client-id", clientId);
    tags.put("topic", topic);
    return tags;
  }

  /** The metrics of one MBean. */
  final class Group {
    private final String group;
    private final Map<String, String> tags;

    private Group(String group, Map<String, String> tags) {
      this.group = group;
      this.tags = tags;
    }

    /** Adds a number, given as a function of the time in epoch milliseconds. */
    void number(PartitionerMetric metric, LongToDoubleFunction value) {
      registry.addMetric(name(metric), (Measurable) (config, now) -> value.applyAsDouble(now));
    }

    /** Adds a 1 or a 0, since most monitoring systems take numbers only. */
    void flag(PartitionerMetric metric, BooleanSupplier value) {
      number(metric, now -> value.getAsBoolean() ? 1 : 0);
    }

    void text(PartitionerMetric metric, Supplier<String> value) {
      registry.addMetric(name(metric), (Gauge<String>) (config, now) -> value.get());
    }

    private MetricName name(PartitionerMetric metric) {
      return new MetricName(metric.metricName, group, metric.description, tags);
    }
  }
}
