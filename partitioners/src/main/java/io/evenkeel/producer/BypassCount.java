package io.evenkeel.producer;

import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Counts the records that named their own partition. A partitioner never sees those, so they are
 * what the producer's own MBean says it has sent, beyond retries and beyond what we have placed.
 * Records that are placed but not yet sent make that a lower bound, so it only rises.
 */
final class BypassCount {
  private final String clientId;
  private final String topic;
  private final LongSupplier placed;
  private final double before;
  private double most;

  BypassCount(String clientId, String topic, LongSupplier placed) {
    this.clientId = clientId;
    this.topic = topic;
    this.placed = placed;
    double sent = sent();
    this.before = Double.isNaN(sent) ? 0 : sent;
  }

  /** NaN if the producer does not report to JMX. */
  synchronized double get() {
    double bypassed = sent() - before - (double) placed.getAsLong();
    most = bypassed > most ? bypassed : most;
    return Double.isNaN(bypassed) ? bypassed : most;
  }

  private double sent() {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    String client =
        ",client-id=" + (clientId.matches("[\\w%. \\t-]*") ? clientId : ObjectName.quote(clientId));
    try {
      ObjectName bean =
          new ObjectName("kafka.producer:type=producer-topic-metrics" + client + ",topic=" + topic);
      if (!server.isRegistered(bean)) {
        return server.isRegistered(new ObjectName("kafka.producer:type=producer-metrics" + client))
            ? 0
            : Double.NaN;
      }
      return (Double) server.getAttribute(bean, "record-send-total")
          - (Double) server.getAttribute(bean, "record-retry-total");
    } catch (JMException e) {
      return Double.NaN;
    }
  }
}
