package io.evenkeel.streams.sampling;

import io.evenkeel.key.Decoding;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a {@link Sampler} was told. Never changed once a sampler holds it. */
final class Settings implements Cloneable {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

  Strategy strategy;
  @Nullable String target;
  Moves moves = Moves.REFUSE;
  Decoding decoding = Decoding.NONE;
  Duration interval = Duration.ofSeconds(5);
  Duration coolDown = Duration.ofSeconds(15);
  double threshold = 1.1;
  long minRecords = 1;
  SamplingListener listener = sampled -> {};

  Settings(Strategy strategy) {
    this.strategy = strategy;
  }

  Settings copy() {
    try {
      return (Settings) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  void announce(SampledPlan sampled) {
    LOG.info(
        "Sampled a plan by {}: {}.",
        sampled.plan(),
        target == null
            ? "it governs no topic"
            : sampled.version().map(v -> "it is " + v).orElse("it is the proposal for " + target));
    sampled.growth().ifPresent(growth -> warn(growth.advice()));
    tell(() -> listener.onPlan(sampled));
  }

  void warn(String message) {
    LOG.warn("{}", message);
    tell(() -> listener.onWarning(message));
  }

  void warnOfFailure(RuntimeException failure) {
    LOG.debug("A step of sampling failed.", failure);
    warn("Sampling goes on after a failure: " + failure.getMessage());
  }

  /** What is published stays published, whatever the listener makes of it. */
  private static void tell(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      LOG.error("The sampling listener failed.", e);
    }
  }
}
