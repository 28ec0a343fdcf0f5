package io.evenkeel.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.junit.jupiter.api.Test;

/** Writes docs/settings.md from the code that defines the settings and metrics. */
class SettingsPageTest {
  private static final String PAGE =
      """
      <!-- Written by SettingsPageTest from PartitionerConfig and PartitionerMetric. Edit those. -->
      # Producer settings and metrics

      | `partitioner.class` | what it does |
      | --- | --- |
      | `io.evenkeel.producer.SparkHashPartitioner` | Places exactly as Spark does, null keys too. Needs no plan. |
      | `io.evenkeel.producer.PlanPartitioner` | Follows a range or hot-key plan, from a file or from the plan topic. |

      ## Settings

      These go among the producer's own. A misspelt `evenkeel.` setting is an error, and so is one
      meant for the other partitioner. [Keys](keys.md) describes key specs.

      | setting | for | type | default | meaning |
      | --- | --- | --- | --- | --- |
      %s

      Both partitioners also heed `batch.size`, for how long records with no key stay on one
      partition, and `partitioner.ignore.keys`, on topics that they do not govern.

      ## Metrics

      Metrics go to JMX and to the producer's `metric.reporters`, but are not in `producer.metrics()`.
      If Micrometer is on the class path they go to its global registry too, and so reach a Spring Boot
      application's with no setting: `plan-version` as `evenkeel.plan.version`, and `record-total` as the
      counter `evenkeel.record`.

      Each governed topic has the MBean
      `kafka.producer:type=evenkeel-topic-metrics,client-id=ID,topic=TOPIC`. With
      `SparkHashPartitioner` it holds only `plan-unsafe` and those after it, and with a plan file also
      the name, version and age.

      | attribute | meaning |
      | --- | --- |
      %s

      From the first record on, each of its partitions has the MBean
      `kafka.producer:type=evenkeel-partition-metrics,client-id=ID,topic=TOPIC,partition=N`.

      | attribute | meaning |
      | --- | --- |
      %s
      """;

  @Test
  void thePageIsUpToDate() throws IOException {
    String page =
        PAGE.formatted(
            PartitionerConfig.DEFINITION.configKeys().values().stream()
                .map(SettingsPageTest::row)
                .collect(Collectors.joining("\n")),
            Arrays.stream(PartitionerMetric.values())
                .filter(metric -> metric != PartitionerMetric.RECORDS)
                .map(SettingsPageTest::row)
                .collect(Collectors.joining("\n")),
            row(PartitionerMetric.RECORDS));
    Path fresh = Files.writeString(Path.of("target", "settings.md"), page);

    assertThat(Path.of("..", "docs", "settings.md"))
        .as("docs/settings.md, which should be a copy of %s", fresh.toAbsolutePath())
        .hasSameTextualContentAs(fresh);
  }

  private static String row(ConfigKey key) {
    String only = PartitionerConfig.ONLY_FOR.get(key.name);
    return "| `%s` | %s | %s | %s | %s |"
        .formatted(
            key.name,
            only == null ? "both" : "`" + only + "`",
            key.type.name().toLowerCase(Locale.ROOT),
            key.defaultValue == null ? "" : "`" + key.defaultValue + "`",
            key.documentation);
  }

  private static String row(PartitionerMetric metric) {
    return "| `%s` | %s |".formatted(metric.metricName, metric.description);
  }
}
