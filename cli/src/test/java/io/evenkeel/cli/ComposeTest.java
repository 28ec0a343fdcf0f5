package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.LocalRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Runs the demo as docker-compose.yml does, with servers of this JVM in the containers' place. */
@Tag("broker")
@ResourceLock("the demo's topics")
class ComposeTest {
  @Test
  void theDemosCommandLineRunsAndLeavesTheClusterAsItWas() throws Exception {
    String compose = Files.readString(Path.of("..", "docker-compose.yml"));
    String broker = find(compose, "ADVERTISED_LISTENERS: INNER://([^,]+)");
    String registryUrl =
        "http://%s:%s"
            .formatted(
                find(compose, "REGISTRY_HOST_NAME: (.+)"),
                find(compose, "REGISTRY_LISTENERS: .+:(\\d+)"));
    List<String> words = List.of(find(compose, "command: \\./evenkeel (.+)").split(" ", -1));
    assertThat(words)
        .containsSequence("--bootstrap-server", broker)
        .containsSequence("--schema-registry-url", registryUrl);
    LocalKafka kafka = LocalKafka.shared();

    CommandResult run;
    try (LocalRegistry registry = LocalRegistry.start()) {
      Map<String, String> here =
          Map.of(broker, kafka.bootstrapServers(), registryUrl, registry.url());
      run =
          CommandResult.of(
              String.join(" ", words.stream().map(w -> here.getOrDefault(w, w)).toList()));
    }

    String out = run.expect(0).out();
    assertThat(run.err()).isEmpty();
    assertThat(out.lines()).allMatch(line -> line.length() <= 80);
    assertThat(out).contains("your registry", "ORD alone").doesNotContain("please remove");
    // ORD has 5.5% of the flights, so 1.33 is the least skew with whole keys on 24 partitions.
    assertThat(out)
        .containsPattern("Kafka's default +2\\.\\d\\d +\\S+ +yes +no")
        .containsPattern("Spark's hash +2\\.\\d\\d +\\S+ +yes +no")
        .containsPattern("Ranges, from a producer +1\\.33 +\\S+ +yes +yes")
        .containsPattern("Ranges, from Streams +1\\.33 +\\S+ +yes +yes")
        .containsPattern("Hot keys isolated +1\\.33 +\\S+ +yes +no")
        .containsPattern("Hot keys spread +1\\.0[0-5] +\\S+ +no +no")
        .containsPattern("\\(origin, date\\) +1\\.0[01] +\\S+ +yes +yes");
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      Awaitility.await()
          .untilAsserted(
              () ->
                  assertThat(admin.listTopics().names().get())
                      .noneMatch(topic -> topic.startsWith("evenkeel-demo")));
      assertThat(admin.listGroups().all().get())
          .noneMatch(group -> group.groupId().startsWith("evenkeel-demo"));
    }
  }

  private static String find(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("docker-compose.yml has %s", pattern).isTrue();
    return found.group(1);
  }
}
