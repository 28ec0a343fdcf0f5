package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked far from the checkout and run through a link, in an ASCII locale. */
@Tag("broker")
class ArchiveIT {
  @TempDir static Path folder;

  @BeforeAll
  static void unpack() throws Exception {
    String archive = Path.of(System.getProperty("cli.archive")).toAbsolutePath().toString();
    CommandResult.inShell(
            folder,
            Map.of("ARCHIVE", archive),
            "mkdir 'a b' && tar xzf \"$ARCHIVE\" -C 'a b' && ln -s 'a "
                + "b/evenkeel/bin/evenkeel' evenkeel")
        .expect(0);
  }

  @Test
  void keepsKeysAndFileNamesThatAreNotAscii() throws Exception {
    CommandResult run =
        run(
            """
            set -e
            ./evenkeel plan --partitions 8 --by hash --pin 東京=5 --out plán.json 2>/dev/null
            ./evenkeel explain --plan plán.json 東京
            """);
    assertThat(run.expect(0).out()).containsPattern("東京 +5").doesNotContain("\033");
  }

  @Test
  void aClosedPipeIsNoFailure() throws Exception {
    assertThat(run("./evenkeel completion | true").err()).isEmpty();
  }

  @Test
  void printsNoLogsOfKafkas() throws Exception {
    Traffic topic = Traffic.create(2).sendKeys(100, i -> "key-" + i);
    String analyze =
        "./evenkeel analyze --bootstrap-server " + LocalKafka.shared().bootstrapServers();
    assertThat(run(analyze + " --topic " + topic).expect(0).err()).isEmpty();
    assertThat(run(analyze + " --topic missing").refusal()).contains("no topic missing");
    assertThat(run(analyze + " --topic missing --verbose").err())
        .contains("Kafka version", "\tat ");
  }

  private static CommandResult run(String script) throws Exception {
    return CommandResult.inShell(
        folder, Map.of("LC_ALL", "C", "JAVA_HOME", System.getProperty("java.home")), script);
  }
}
