package io.evenkeel.streams.sampling.internals;

import io.evenkeel.internals.Offsets;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.OffsetRange;
import io.evenkeel.streams.sampling.SampledPlan;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Samples what a topic holds, once.
 *
 * <p>It is a consumer and not a Streams application. A finite read needs no group, internal topic
 * or state folder, so it needs no ACLs for them, and leaves none behind however it ends.
 */
public final class SamplingJob {
  private SamplingJob() {}

  /** Samples these ranges, or else the whole topic, and publishes the plan. */
  public static SampledPlan run(
      SamplerSettings settings,
      Map<?, ?> config,
      String topic,
      Optional<List<OffsetRange>> ranges) {
    try (PlanDestination destination = PlanDestination.open(settings, config, topic, false)) {
      KeySample sample = read(settings, config, topic, ranges);
      Plan plan = plan(settings, topic, sample);
      Optional<Plan> previous = destination.active();
      SampledPlan sampled =
          new SampledPlan(
              plan, sample.summary(), sample.unreadableKeys(), previous, destination.publish(plan));
      settings.announce(sampled);
      return sampled;
    }
  }

  public static KeySample read(
      SamplerSettings settings,
      Map<?, ?> config,
      String topic,
      Optional<List<OffsetRange>> ranges) {
    try (SampledTopic source = new SampledTopic(settings, config, topic)) {
      Offsets held = source.held();
      return source.history(ranges.map(wanted -> select(wanted, held, topic)).orElse(held));
    }
  }

  /** A hash needs no records to give a plan, unless the user asked for some. */
  public static Plan plan(SamplerSettings settings, String topic, KeySample sample) {
    sample.describeUnreadable().ifPresent(settings::warn);
    if (sample.records() == 0 && settings.strategy.isRange()) {
      throw new PlanException(
          "Topic %s has no records to take range bounds from. Sample it once it has some."
              .formatted(topic));
    } else if (settings.minRecords > 1 && sample.records() < settings.minRecords) {
      throw new PlanException(
          "Topic %s has %d records, but the sampler needs %d. Sample it once it has more."
              .formatted(topic, sample.records(), settings.minRecords));
    }
    return settings.strategy.plan(sample.summary());
  }

  private static Offsets select(List<OffsetRange> wanted, Offsets held, String topic) {
    Offsets selected = new Offsets(new long[held.partitions()], new long[held.partitions()]);
    Set<Integer> seen = new HashSet<>();
    for (OffsetRange range : wanted) {
      int partition = range.partition();
      if (partition >= held.partitions()) {
        throw new IllegalArgumentException(
            "Topic %s has partitions 0 to %d, not %d."
                .formatted(topic, held.partitions() - 1, partition));
      } else if (!seen.add(partition)) {
        throw new IllegalArgumentException(
            "Partition %d has two offset ranges; give it one.".formatted(partition));
      }
      long from = held.from()[partition];
      long until = held.until()[partition];
      if (range.from() < from || range.until() > until) {
        throw new IllegalArgumentException(
            "Partition %d of %s holds offsets %d until %d, not %d until %d."
                .formatted(partition, topic, from, until, range.from(), range.until()));
      }
      selected.from()[partition] = range.from();
      selected.until()[partition] = range.until();
    }
    return selected;
  }
}
