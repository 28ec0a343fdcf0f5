package io.evenkeel.producer;

import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.kafka.common.config.ConfigException;

/** One plan for every governed topic, read once. */
final class FilePlan implements PlanSource {
  private final Path file;
  private final Plan plan;
  private final long modifiedMs;
  private final PartitionerConfig config;
  private final Runnable onChange;

  FilePlan(Path file, PartitionerConfig config, Runnable onChange) {
    this.onChange = onChange;
    this.file = file;
    this.config = config;
    try {
      this.modifiedMs = Files.getLastModifiedTime(file).toMillis();
      this.plan = Plan.read(file);
    } catch (NoSuchFileException e) {
      throw unusable(file, "There is no file " + file.toAbsolutePath() + ".");
    } catch (IOException e) {
      throw unusable(file, "It cannot be read: " + e);
    } catch (IllegalArgumentException e) {
      throw unusable(file, String.valueOf(e.getMessage()));
    }
    config
        .refusal(plan)
        .ifPresent(
            reason -> {
              throw unusable(file, reason);
            });
  }

  @Override
  public OfTopic open(String topic, PartitionerMetrics.Group metrics) {
    metrics.text(PartitionerMetric.PLAN_NAME, file::toString);
    metrics.number(PartitionerMetric.PLAN_VERSION, now -> 0);
    metrics.number(PartitionerMetric.PLAN_AGE, now -> now - modifiedMs);
    TopicChecks checks = new TopicChecks(config, topic, metrics, onChange);
    return partitions -> {
      plan.requireFits(topic, checks.partitionsFor(plan, partitions, true));
      checks.requireSafe(plan);
      return new Versioned(plan, null);
    };
  }

  private static ConfigException unusable(Path file, String reason) {
    return new ConfigException(PartitionerConfig.PLAN_FILE, file, reason);
  }
}
