package io.evenkeel.streams.sampling.internals;

import io.evenkeel.key.Decoding;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.SampledPlan;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.streams.sampling.SamplingListener;
import io.evenkeel.topic.Moves;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a {@link Sampler} was told. Never changed once a sampler holds it. */
public final class SamplerSettings implements Cloneable {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

  public Strategy strategy;
  public @Nullable String target;
  public Moves moves = Moves.REFUSE;
  public Decoding decoding = Decoding.NONE;
  public Duration interval = Duration.ofSeconds(2);
  public Duration coolDown = Duration.ofSeconds(5);
  public double threshold = 1.1;
  public long minRecords = 1;
  public SamplingListener listener = sampled -> {};

  public SamplerSettings(Strategy strategy) {
    this.strategy = strategy;
  }

  /** How the strategy's records are read. */
  public Decoding reading() {
    return decoding.withFormats(strategy.formats());
  }

  public SamplerSettings copy() {
    try {
      return (SamplerSettings) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  public void announce(SampledPlan sampled) {
    LOG.info(
        "Sampled a plan by {}: {}.",
        sampled.plan(),
        target == null
            ? "it governs no topic"
            : sampled.version().map(v -> "it is " + v).orElse("it is the proposal for " + target));
    sampled.growth().ifPresent(growth -> warn(growth.advice()));
    tell(() -> listener.onPlan(sampled));
  }

  public void warn(String message) {
    LOG.warn("{}", message);
    tell(() -> listener.onWarning(message));
  }

  public void warnOfFailure(RuntimeException failure) {
    LOG.debug("A step of sampling failed.", failure);
    warn("Sampling goes on after a failure: " + failure.getMessage());
  }

  /** A listener that throws must not undo or fail a publication. */
  private static void tell(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      LOG.error("The sampling listener failed.", e);
    }
  }
}
