package io.evenkeel.internals;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.MetricsContext;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Registries for a client's own metrics, which report to JMX, to its {@code metric.reporters}, and
 * to Micrometer if that is on the class path. Joining the client's registry takes {@code
 * Monitorable}, and a class that implements that cannot be loaded by clients 3.9 and 4.0.
 */
public final class MetricRegistries {
  private MetricRegistries() {}

  /** A registry in this JMX domain, such as {@code kafka.producer}. The caller closes it. */
  public static Metrics open(String namespace, Map<String, Object> config) {
    String setting = CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG;
    AbstractConfig client =
        new AbstractConfig(
            new ConfigDef().define(setting, ConfigDef.Type.LIST, "", ConfigDef.Importance.LOW, ""),
            config,
            false);
    List<MetricsReporter> reporters =
        new ArrayList<>(client.getConfiguredInstances(setting, MetricsReporter.class));
    if (reporters.stream().noneMatch(JmxReporter.class::isInstance)) {
      JmxReporter jmx = new JmxReporter();
      jmx.configure(config);
      reporters.add(jmx);
    }
    if (hasMicrometer()) {
      reporters.add(new MicrometerReporter());
    }
    MetricsContext context =
        new KafkaMetricsContext(namespace, client.originalsWithPrefix("metrics.context."));
    Metrics registry = new Metrics();
    for (MetricsReporter reporter : reporters) {
      reporter.contextChange(context);
    }
    // The registry counts its own metrics under a name that the client's registry has taken.
    List.copyOf(registry.metrics().keySet()).forEach(registry::removeMetric);
    reporters.forEach(registry::addReporter);
    return registry;
  }

  private static boolean hasMicrometer() {
    try {
      Class.forName(
          "io.micrometer.core.instrument.Metrics", false, MetricRegistries.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }
}
