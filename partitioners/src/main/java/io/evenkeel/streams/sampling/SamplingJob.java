package io.evenkeel.streams.sampling;

import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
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
final class SamplingJob {
  private SamplingJob() {}

  /** Samples these ranges, or else the whole topic, and publishes the plan. */
  static SampledPlan run(
      Settings settings, Map<?, ?> config, String topic, Optional<List<OffsetRange>> ranges) {
    try (Outlet outlet = Outlet.open(settings, config)) {
      Sample sample = read(settings, config, topic, ranges);
      Plan plan = plan(settings, topic, sample);
      Optional<Plan> previous = outlet.active();
      SampledPlan sampled =
          new SampledPlan(plan, sample.summary(), sample.misfits(), previous, outlet.publish(plan));
      settings.announce(sampled);
      return sampled;
    }
  }

  static Sample read(
      Settings settings, Map<?, ?> config, String topic, Optional<List<OffsetRange>> ranges) {
    try (TopicKeys keys = new TopicKeys(config, topic, settings.decoding)) {
      if (settings.target != null) {
        keys.requireRoom(settings.target, settings.strategy);
      }
      List<OffsetRange> held = keys.held();
      ranges.ifPresent(wanted -> requireHeld(wanted, held, topic));
      return keys.inOrder(settings.strategy, ranges.orElse(held), settings.listener);
    }
  }

  /** A hash needs no records to give a plan, unless the user asked for some. */
  static Plan plan(Settings settings, String topic, Sample sample) {
    requireFit(sample);
    sample.describeMisfits().ifPresent(settings::warn);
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

  static void requireFit(Sample sample) {
    if (!sample.mostlyFits()) {
      throw new KeyException(sample.describeMisfits().orElseThrow());
    }
  }

  private static void requireHeld(List<OffsetRange> wanted, List<OffsetRange> held, String topic) {
    Set<Integer> seen = new HashSet<>();
    for (OffsetRange range : wanted) {
      int partition = range.partition();
      if (partition >= held.size()) {
        throw new IllegalArgumentException(
            "Topic %s has partitions 0 to %d, not %d."
                .formatted(topic, held.size() - 1, partition));
      } else if (!seen.add(partition)) {
        throw new IllegalArgumentException(
            "Partition %d has two offset ranges; give it one.".formatted(partition));
      }
      OffsetRange there = held.get(partition);
      if (range.from() < there.from() || range.until() > there.until()) {
        throw new IllegalArgumentException(
            "Partition %d of %s holds offsets %d until %d, not %d until %d."
                .formatted(
                    partition, topic, there.from(), there.until(), range.from(), range.until()));
      }
    }
  }
}
