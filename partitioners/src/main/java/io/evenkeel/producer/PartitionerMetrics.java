package io.evenkeel.producer;

import io.evenkeel.internals.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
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
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.MetricsContext;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.jspecify.annotations.Nullable;

/**
 * One partitioner's metrics, reported to JMX, to the producer's {@code metric.reporters}, and to
 * Micrometer if that is on the class path.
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
    if (hasMicrometer()) {
      reporters.add(new MicrometerReporter());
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
    return new Group(topic);
  }

  @Override
  public void close() {
    registry.close();
  }

  private static boolean hasMicrometer() {
    try {
      Class.forName(
          "io.micrometer.core.instrument.Metrics",
          false,
          PartitionerMetrics.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** The metrics of one topic and of its partitions. */
  final class Group implements AutoCloseable {
    private final String topic;
    private final List<MetricName> added = new ArrayList<>();
    private final Resources attached = new Resources();
    private boolean closed;

    private Group(String topic) {
      this.topic = topic;
    }

    /** Adds a number, given as a function of the time in epoch milliseconds. */
    void number(PartitionerMetric metric, LongToDoubleFunction value) {
      add(metric, null, (Measurable) (config, now) -> value.applyAsDouble(now));
    }

    /** Adds a 1 or a 0, since most monitoring systems take numbers only. */
    void flag(PartitionerMetric metric, BooleanSupplier value) {
      number(metric, now -> value.getAsBoolean() ? 1 : 0);
    }

    void text(PartitionerMetric metric, Supplier<String> value) {
      add(metric, null, (Gauge<String>) (config, now) -> value.get());
    }

    void addRecordCount(LongAdder counter, int partition) {
      add(
          PartitionerMetric.RECORDS,
          partition,
          (Measurable) (config, now) -> counter.doubleValue());
    }

    synchronized void onClose(AutoCloseable resource) {
      attached.add(resource);
    }

    @Override
    public synchronized void close() {
      closed = true;
      attached.close();
      added.forEach(registry::removeMetric);
    }

    private synchronized void add(
        PartitionerMetric metric, @Nullable Integer partition, MetricValueProvider<?> value) {
      Map<String, String> tags = new LinkedHashMap<>();
      tags.put("client-id", clientId);
      tags.put("topic", topic);
      if (partition != null) {
        tags.put("partition", partition.toString());
      }
      String group = partition == null ? TOPIC_GROUP : PARTITION_GROUP;
      MetricName name = new MetricName(metric.metricName, group, metric.description, tags);
      if (!closed) {
        registry.addMetric(name, value);
        added.add(name);
      }
    }
  }
}
