package io.evenkeel.streams.internals.handover;

import io.evenkeel.internals.Resources;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * The one task that gathers a balanced shuffle's traffic. It has a topic of its own, so that
 * reports never wait behind a backlog, and leaves all that reaches the cluster to a {@link
 * Planner}'s thread.
 */
@SuppressWarnings("NullAway.Init")
final class Coordinator implements Processor<Integer, byte[], Void, Void> {
  private final Balance<?, ?> balance;
  private final Resources resources = new Resources();
  private TrafficReports reports;

  Coordinator(Balance<?, ?> balance) {
    this.balance = balance;
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    if (balance.start(context)) {
      Versions versions = balance.versions(context, resources);
      reports = new TrafficReports(balance.strategy(versions.history().plan().partitions()));
      resources.add(new Planner(balance, context, versions, reports));
    }
  }

  @Override
  public void process(Record<Integer, byte[]> chunk) {
    reports.add(chunk.key(), chunk.value());
  }

  @Override
  public void close() {
    resources.close();
  }
}
