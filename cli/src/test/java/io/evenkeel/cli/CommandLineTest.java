package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.local.SecureKafka;
import io.evenkeel.local.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
class CommandLineTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          analyse                                       | Did you mean analyze?
          analyze                                       | either --topic TOPIC or --file CSV
          analyze --topic t --file f                    | either --topic TOPIC or --file CSV
          analyze --topic t                             | --bootstrap-server
          analyze --topic t --bootstrap-server nonsense | nonsense
          analyze --topic t --command-config missing    | Cannot read missing: there is no such file
          analyze --topic t --weight-column n           | need --file
          analyze --topic t --since yesterday           | neither a time
          analyze --file missing.csv                    | Cannot read missing.csv: there is no such file
          analyze --file . --key k                      | it is a folder
          analyze --file - --last 5                     | need --topic
          analyze --file - --weigh bytes                | --bytes-column
          analyze --file - --max-skew 0.5               | 1 or more
          analyze --file - --key a,,b                   | --key
          analyze --file - --key k --separator=#        | --separator
          sample --target t                             | --topic
          plan --out -                                  | --partitions N
          plan --partitions 0 --out -                   | but got 0
          plan --partitions 2 --by size --out -         | is not one of hash, range
          plan --partitions 2 --pin a --out -           | such as ORD=3
          plan --partitions 2 --pin a=2 --out -         | partitions 0 to 1
          explain --plan pom.xml a                      | pom.xml
          plans show                                    | Missing required parameter: 'NAME'
          example nothing --input a --output b          | nothing
          """)
  void badUsageIsOneLineThatNamesTheRemedy(String command, String message) {
    assertThat(CommandResult.of(command).refusal()).contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"analyze --topic t", "audit --topic t", "apply --target t", "plans list", "demo"})
  void aBrokerThatDoesNotAnswerIsOneLine(String command) throws IOException {
    Path config = Files.writeString(folder.resolve("config"), "default.api.timeout.ms=200");
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      assertThat(
              CommandResult.of(command, "--bootstrap-server", address, "--command-config", config)
                  .expect(1)
                  .err())
          .hasLineCount(1)
          .contains("No broker answered at " + address);
    }
  }

  @Test
  void helpIsAWordToo() {
    assertThat(CommandResult.of("help plan").expect(0).out()).contains("Usage: evenkeel plan");
  }

  @Test
  void readsOverSaslAndTlsAndNamesWhatIsMissing() throws IOException {
    try (SecureKafka kafka = SecureKafka.start(List.of("alice"))) {
      String topic = Topics.of(kafka.broker()).create("secured", 2);
      new Traffic(topic)
          .send(kafka.broker().clientConfig(), 10, i -> new Traffic(topic).record("k" + i));
      Properties settings = new Properties();
      settings.putAll(kafka.clientConfig("alice"));
      Path config = folder.resolve("alice.properties");
      try (OutputStream out = Files.newOutputStream(config)) {
        settings.store(out, null);
      }
      Object[] source = {"--topic", topic, "--command-config", config};
      ResourcePattern resource =
          new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
      kafka.grant("alice", resource, AclOperation.DESCRIBE);
      assertThat(CommandResult.of("analyze", source).expect(1).err())
          .hasLineCount(1)
          .contains("Missing ACL: Read on topic " + topic);
      kafka.grant("alice", resource, AclOperation.READ);
      assertThat(CommandResult.of("analyze", source).expect(0).out()).contains("10 records");
      assertThat(CommandResult.of("audit", source).expect(0).err()).contains("Plans are left out");

      Files.writeString(config, Files.readString(config).replaceFirst("username\\\\=\"", "$0not-"));
      assertThat(CommandResult.of("analyze", source).expect(1).err())
          .hasLineCount(1)
          .contains("refused the connection");
    }
  }

  @Test
  void aMissingTopicIsOneLine() {
    Traffic topic = Traffic.create(1);
    assertThat(
            CommandResult.onBroker(
                    "sample --follow --threshold 0.5 --topic " + topic, "--target", topic)
                .refusal())
        .contains("at least 1");
    assertThat(CommandResult.onBroker("analyze --topic a/b").refusal())
        .contains("not a valid name");
    assertThat(CommandResult.onBroker("analyze --topic missing").refusal())
        .contains("no topic missing");
  }

  @Test
  void theShellCompletesCommandsOptionsAndValues() throws Exception {
    Files.writeString(folder.resolve("completion"), CommandResult.of("completion").expect(0).out());
    String script =
        """
        bash -c 'source completion
        try() { COMP_WORDS=(evenkeel "$@"); COMP_CWORD=$#; COMP_LINE="evenkeel $*"; _complete_evenkeel 2>/dev/null; echo "${COMPREPLY[*]}"; }
        try an; try plan --hot; try plan --hot-keys sp'
        """;
    assertThat(CommandResult.inShell(folder, Map.of(), script).out().lines())
        .containsExactly("analyze", "--hot-keys", "spread");
  }

  @Test
  void progressAppearsOnlyAfterAMomentAndIsWiped() {
    StringWriter terminal = new StringWriter();
    AtomicLong clock = new AtomicLong();
    try (ProgressBar bar = new ProgressBar(new PrintWriter(terminal), clock::get)) {
      bar.reached(10, 0.1);
      assertThat(terminal.toString()).isEmpty();
      clock.set(1_000_000_000);
      bar.reached(5000, 0.5);
    }
    assertThat(terminal.toString()).matches("\r█{15}░{15} 50%  5,000 records\r {49}\r");
  }

  @Test
  void aFaultOfOursIsNotBlamedOnTheInput() {
    StringWriter err = new StringWriter();
    PrintWriter writer = new PrintWriter(err);
    Console console =
        new Console(InputStream.nullInputStream(), writer, writer, Terminal.PLAIN, false);

    assertThat(ExitStatus.of(new NumberFormatException("For input string: x"), console))
        .isEqualTo(1);
    assertThat(ExitStatus.of(new IllegalArgumentException("fromIndex > toIndex"), console))
        .isEqualTo(1);
    assertThat(err.toString().lines()).hasSize(2).allMatch(line -> line.contains("--verbose"));
  }
}
