package io.evenkeel.streams.internals.traffic;

import io.evenkeel.internals.Resources;
import io.evenkeel.internals.Threads;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one task that gathers an operator's traffic. It has a topic of its own, so that reports never
 * wait behind a backlog, and a thread of its own for all that reaches the cluster. No failure there
 * reaches the application, which goes on by the plan that it has.
 */
@SuppressWarnings("NullAway.Init")
public final class Coordinator implements Processor<Integer, byte[], Void, Void> {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
  private static final String INTERVAL_CONFIG = "evenkeel.sample.interval.ms";
  private static final long DEFAULT_INTERVAL_MS = 1000;

  /** What the thread does. After a rebalance, two may overlap for a moment. */
  public interface Planner extends AutoCloseable {
    /** The strategy for which traffic is wanted now. */
    Strategy strategy();

    /** Takes an interval's traffic, which may be none. */
    void step(KeySample traffic);

    @Override
    void close();
  }

  private final Function<ProcessingContext, Planner> planners;
  private final DefaultSerdes defaults;
  private TrafficReports reports;
  private Runnable stop = () -> {};

  private Coordinator(Function<ProcessingContext, Planner> planners, DefaultSerdes defaults) {
    this.planners = planners;
    this.defaults = defaults;
  }

  /**
   * Adds a branch that samples a stream on its way to this shuffle.
   *
   * @param strategies from the number of the shuffle's partitions
   */
  public static <K, V> void addTo(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      IntFunction<Strategy> strategies,
      Function<ProcessingContext, Planner> planners) {
    DefaultSerdes defaults = DslInternals.defaults(stream);
    stream
        .process(() -> new TrafficSampler<>(spec, strategies, defaults), spec.node("sample"))
        .repartition(
            Repartitioned.with(Serdes.Integer(), Serdes.ByteArray())
                .withName(topicOf(spec))
                .withNumberOfPartitions(1))
        .process(() -> new Coordinator(planners, defaults), spec.node("plan"));
  }

  /** The name of the reports' repartition topic. */
  public static String topicOf(OperatorSpec<?, ?> spec) {
    return spec.name() + "-traffic";
  }

  /** How often traffic is looked at. */
  public static Duration interval(ProcessingContext context) {
    Object given = context.appConfigs().getOrDefault(INTERVAL_CONFIG, DEFAULT_INTERVAL_MS);
    long millis = (Long) ConfigDef.parseType(INTERVAL_CONFIG, given, ConfigDef.Type.LONG);
    ConfigDef.Range.atLeast(10).ensureValid(INTERVAL_CONFIG, millis);
    return Duration.ofMillis(millis);
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    defaults.bind(context);
    if (TestDriver.isCaller()) {
      return;
    }
    long periodMs = interval(context).toMillis();
    Planner planner = planners.apply(context);
    TrafficReports gathered = new TrafficReports(planner.strategy());
    AtomicBoolean closed = new AtomicBoolean();
    Thread thread =
        Threads.start(
            "evenkeel-planner-" + context.applicationId(),
            () -> run(planner, gathered, periodMs, closed));
    reports = gathered;
    stop =
        () -> {
          if (!closed.getAndSet(true)) {
            thread.interrupt();
          }
        };
  }

  @Override
  public void process(Record<Integer, byte[]> chunk) {
    reports.add(chunk.key(), chunk.value());
  }

  /** Returns at once. A step under way is interrupted. */
  @Override
  public void close() {
    stop.run();
  }

  private static void run(
      Planner planner, TrafficReports reports, long periodMs, AtomicBoolean closed) {
    String lastFailure = "";
    while (!closed.get()) {
      try {
        planner.step(reports.take(planner.strategy()));
        lastFailure = "";
      } catch (RuntimeException e) {
        if (!closed.get() && !lastFailure.equals(e.toString())) {
          LOG.warn("The plan by {} stays as it is, after a failure.", planner.strategy(), e);
        }
        lastFailure = e.toString();
      }
      // Senders report on the interval, so this falls between their reports.
      LockSupport.parkNanos(
          TimeUnit.MILLISECONDS.toNanos(
              periodMs - (System.currentTimeMillis() + periodMs / 2) % periodMs));
    }
    // Kafka's clients do not close cleanly on an interrupted thread.
    Thread.interrupted();
    Resources.closeQuietly(planner);
  }
}
