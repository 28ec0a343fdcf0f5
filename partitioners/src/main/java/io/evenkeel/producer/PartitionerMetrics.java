package io.evenkeel.producer;

import io.evenkeel.internals.MetricRegistries;
import io.evenkeel.internals.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricValueProvider;
import org.apache.kafka.common.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** One partitioner's metrics. */
final class PartitionerMetrics implements AutoCloseable {
  private static final String NAMESPACE = "kafka.producer";
  private static final String TOPIC_GROUP = "evenkeel-topic-metrics";
  private static final String PARTITION_GROUP = "evenkeel-partition-metrics";

  private final String clientId;
  private final Metrics registry;

  PartitionerMetrics(PartitionerConfig config) {
    this.clientId = config.clientId();
    this.registry = MetricRegistries.open(NAMESPACE, config.originals());
  }

  Group topic(String topic) {
    return new Group(topic);
  }

  @Override
  public void close() {
    registry.close();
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

    void addRecordCount(LongSupplier counter, int partition) {
      add(
          PartitionerMetric.RECORDS,
          partition,
          (Measurable) (config, now) -> (double) counter.getAsLong());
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
