package io.evenkeel.streams.sampling;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.internals.ContinuousSampler;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.streams.sampling.internals.SamplingJob;
import io.evenkeel.streams.sampling.internals.topology.SamplingTopology;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;

/**
 * Measures keys and makes plans for them. Immutable: each {@code with} method returns a changed
 * copy.
 *
 * <pre>{@code
 * Sampler sampler = Sampler.of(Strategy.range(12).withKey("origin string")).withTarget("sorted");
 * sampler.sample(props, "flights");
 * }</pre>
 *
 * <p>A plan becomes the target's active version only if the target has no version yet and was never
 * written to, or if moves are allowed. Otherwise it becomes the proposal. The plan topic is the one
 * that {@value PlanTopic#TOPIC_CONFIG} names in the client or Streams configuration.
 *
 * <p>A record that does not fit the key spec is counted, left out and reported. If most records do
 * not fit, no plan is made.
 */
public final class Sampler {
  private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
  private static final Duration MAX_DURATION = Duration.ofDays(365);

  private final SamplerSettings settings;

  private Sampler(SamplerSettings settings) {
    this.settings = settings;
  }

  /** A sampler that plans by this strategy, and publishes nothing until it has a target. */
  public static Sampler of(Strategy strategy) {
    return new Sampler(new SamplerSettings(strategy));
  }

  /** The topic that the plans are to govern. */
  public Sampler withTarget(String topic) {
    return with(s -> s.target = topic);
  }

  /** Whether a plan that moves keys is activated, or only proposed, which is the default. */
  public Sampler withMoves(Moves moves) {
    return with(s -> s.moves = moves);
  }

  /** The deserializers for keys and values that come as bytes. The caller closes them. */
  public Sampler withDecoding(Decoding decoding) {
    return with(
        s -> {
          s.decoding = decoding;
          s.strategy = s.strategy.withFormats(s.strategy.formats().or(decoding.formats()));
        });
  }

  /** Who hears of plans and warnings, besides the log. */
  public Sampler withListener(SamplingListener listener) {
    return with(s -> s.listener = listener);
  }

  /** How often a running sampler looks at the traffic; by default every 2 seconds. */
  public Sampler withInterval(Duration interval) {
    requireWithin("interval", interval, MIN_INTERVAL);
    return with(s -> s.interval = interval);
  }

  /** The skew above which a running sampler replans; by default 1.1. */
  public Sampler withThreshold(double skew) {
    if (!Double.isFinite(skew) || skew < 1) {
      throw new IllegalArgumentException(
          "The threshold is a skew of at least 1, such as 1.1, but got " + skew + ".");
    }
    return with(s -> s.threshold = skew);
  }

  /** The least time between two plans of a running sampler; by default 5 seconds. */
  public Sampler withCoolDown(Duration coolDown) {
    requireWithin("cool-down", coolDown, Duration.ZERO);
    return with(s -> s.coolDown = coolDown);
  }

  /** The fewest records to plan from; by default one. A running sampler waits for them. */
  public Sampler withMinRecords(long records) {
    if (records < 1) {
      throw new IllegalArgumentException(
          "A sample needs at least one record, but got a minimum of " + records + ".");
    }
    return with(s -> s.minRecords = records);
  }

  /**
   * Plans from every committed record that a topic holds now, and publishes the plan. The same
   * records at the same offsets give the same plan. It joins no group and stores nothing else.
   *
   * @param config the settings of any Kafka client or Streams application
   * @throws KeyException if most records do not fit the key spec
   * @throws PlanException if there are too few records, or no plan can do what the strategy asks
   * @throws KafkaException if the cluster cannot be reached, or the plan does not suit the target
   */
  public SampledPlan sample(Map<?, ?> config, String topic) {
    return SamplingJob.run(settings, config, topic, Optional.empty());
  }

  /**
   * As {@link #sample(Map, String)}, from these offsets only.
   *
   * @throws IllegalArgumentException if a partition has two ranges, or the topic does not hold one
   *     in full
   */
  public SampledPlan sample(Map<?, ?> config, String topic, List<OffsetRange> ranges) {
    return SamplingJob.run(settings, config, topic, Optional.of(ranges));
  }

  /**
   * Follows a topic's traffic until this thread is interrupted, and then returns with the thread's
   * interrupt status set.
   *
   * <p>A target with no plan of this strategy gets one from the latest records. After that a plan
   * is published when skew has been above the threshold, and a better plan has been found, for
   * three intervals in a row. It starts from the active plan, and moves as little as it can. A key
   * that was hot keeps its rule for ten minutes. Of its own versions, it prunes all but the newest
   * 20. Failures at the start are thrown; later ones are warnings, and the step is tried again.
   */
  public void follow(Map<?, ?> config, String topic) {
    ContinuousSampler.run(settings, config, topic);
  }

  /**
   * Samples a stream as its topology runs, and publishes as {@link #follow} does. The first plan
   * comes about two intervals after the first record. No record is counted twice, and neither a
   * record nor a failure to publish stops the topology.
   *
   * @param name the start of the names of its internal topics and stores
   * @param keySerde used only if the strategy hashes the serialized key, or weighs bytes
   * @param valueSerde used only if the strategy weighs bytes
   * @return the same stream
   */
  public <K, V> KStream<K, V> attach(
      KStream<K, V> stream, String name, Serde<K> keySerde, Serde<V> valueSerde) {
    SamplingTopology.addTo(stream, settings, name, keySerde, valueSerde);
    return stream;
  }

  SamplerSettings settings() {
    return settings;
  }

  private Sampler with(Consumer<SamplerSettings> change) {
    SamplerSettings changed = settings.copy();
    change.accept(changed);
    return new Sampler(changed);
  }

  private static void requireWithin(String what, Duration value, Duration least) {
    if (value.compareTo(least) < 0 || value.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          "The %s must be from %d ms to a year, but got %s."
              .formatted(what, least.toMillis(), value));
    }
  }
}
