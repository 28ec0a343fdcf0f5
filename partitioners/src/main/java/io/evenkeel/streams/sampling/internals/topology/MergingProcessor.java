package io.evenkeel.streams.sampling.internals.topology;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.evenkeel.streams.sampling.internals.Replanner;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Merges all tasks' reports, an interval at a time, and hands each sample to a {@link Publisher}.
 *
 * <p>It goes by the clock and waits for no task, so an empty or idle partition holds nothing up. An
 * interval is merged half an interval after its end; a report that is later still joins the next. A
 * sample stays in the store until the publisher is done with it.
 */
@SuppressWarnings("NullAway.Init")
final class MergingProcessor implements Processor<String, byte[], Void, Void> {
  private static final int TICKS_PER_INTERVAL = 10;

  /** A start falls within an interval, so the first one holds too little to plan from. */
  private static final int INTERVALS_BEFORE_FIRST_SAMPLE = 2;

  private final SamplerSettings settings;
  private final String name;
  private final long interval;

  private ProcessorContext<Void, Void> context;
  private ReportStore reports;
  private @Nullable Publisher publisher;
  private @Nullable Cancellable timer;
  private @Nullable CompletableFuture<Boolean> handedOver;
  private long notBefore;
  private long noticed;
  private long collected;

  MergingProcessor(SamplerSettings settings, String name) {
    this.settings = settings;
    this.name = name;
    this.interval = settings.interval.toMillis();
  }

  static String storeName(String name) {
    return name + "-reports";
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    this.context = context;
    reports = new ReportStore(settings, context.getStateStore(storeName(name)));
    timer = null;
    handedOver = null;
    notBefore = 0;
    noticed = 0;
    collected = 0;
    startTimer();
  }

  @Override
  public void process(Record<String, byte[]> chunk) {
    reports.add(chunk.key(), chunk.value());
    startWarmUp(context.currentSystemTimeMs());
    startTimer();
  }

  @Override
  public void close() {
    stopTimer();
    if (publisher != null) {
      publisher.close();
      publisher = null;
    }
  }

  private void tick(long now) {
    settle();
    if (handedOver != null) {
      return;
    } else if (!reports.hasReports() && !Replanner.isReady(settings, reports.sample())) {
      stopTimer();
      return;
    }
    startWarmUp(now);
    if (now < notBefore) {
      return;
    }
    // After a jump of the clock, waiting one tick lets the reports that it triggered arrive.
    if (noticed > collected) {
      collected = noticed;
      reports.collect(collected, now);
      handOver(now);
    }
    noticed = Math.floorDiv(now - interval / 2, interval) * interval;
  }

  private void handOver(long now) {
    if (!Replanner.isReady(settings, reports.sample())) {
      reports.save();
      return;
    }
    if (publisher == null) {
      publisher = new Publisher(settings, context.appConfigs(), name);
    }
    handedOver = publisher.observe(reports.sample(), Instant.ofEpochMilli(now));
    settle();
  }

  private void settle() {
    if (handedOver != null && handedOver.isDone()) {
      if (handedOver.join()) {
        reports.clear();
      }
      handedOver = null;
      reports.save();
    }
  }

  private void startWarmUp(long now) {
    if (notBefore == 0) {
      notBefore = now + INTERVALS_BEFORE_FIRST_SAMPLE * interval;
    }
  }

  private void startTimer() {
    if (timer == null) {
      timer =
          context.schedule(
              settings.interval.dividedBy(TICKS_PER_INTERVAL), WALL_CLOCK_TIME, this::tick);
    }
  }

  /** Streams commits after any punctuation, so an idle application should have no timer. */
  private void stopTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
