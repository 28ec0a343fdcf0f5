package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.demo.RunningTopology;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.examples.CoPartitionedJoin;
import io.evenkeel.examples.CustomLayout;
import io.evenkeel.examples.Deltas;
import io.evenkeel.examples.HotKeyJoin;
import io.evenkeel.examples.RangeRepartition;
import io.evenkeel.examples.SortedMinutes;
import io.evenkeel.examples.TenantLayout;
import io.evenkeel.examples.WordCount;
import io.evenkeel.internals.TopicInspector;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "example",
    header = "Run an example topology on your own topics.",
    customSynopsis = "evenkeel example NAME --input T --output T [--table T]",
    description =
        "Runs until Ctrl-C, and a restart resumes where it stopped. The settings in"
            + " --command-config go to Kafka Streams.",
    footer = {
      "  evenkeel example range-repartition --input words --output sorted-words \\",
      "      --bootstrap-server broker:9092"
    })
final class ExampleCommand extends Subcommand implements Runnable {
  private static final List<String> NAMES =
      List.of(
          "range-repartition",
          "tenant-layout",
          "word-count",
          "skew-join",
          "sorted-windows",
          "co-partitioned-join",
          "custom-layout",
          "deltas");

  @Parameters(
      paramLabel = "NAME",
      completionCandidates = Names.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  String name = "";

  @Option(
      names = "--input",
      required = true,
      paramLabel = "TOPIC",
      description = "The topic to read.")
  String input = "";

  @Option(
      names = "--output",
      required = true,
      paramLabel = "TOPIC",
      description = "The topic to write.")
  String output = "";

  @Option(
      names = "--table",
      paramLabel = "TOPIC",
      description = "The table, for an example that joins.")
  @Nullable String table;

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return NAMES.iterator();
    }
  }

  @Override
  public void run() {
    // A topology has no other way to warn than the log.
    System.getProperties().putIfAbsent(Evenkeel.OWN_LOG_LEVEL, "warn");
    try (RunningTopology running = start()) {
      Runtime.getRuntime().addShutdownHook(new Thread(running::close, "example-shutdown"));
      await(running);
    }
  }

  RunningTopology start() {
    checkOptions();
    int partitions = cluster.requireTopic(output);
    Properties config = streamsConfig();
    String rows = Objects.requireNonNullElse(table, "");
    StreamsBuilder builder = new StreamsBuilder();
    switch (name) {
      case "range-repartition" ->
          RangeRepartition.define(builder, config, input, output, partitions);
      case "tenant-layout" -> TenantLayout.define(builder, config, input, output, partitions);
      case "word-count" -> WordCount.define(builder, input, output);
      case "skew-join" -> HotKeyJoin.define(builder, config, input, rows, output, partitions);
      case "sorted-windows" ->
          SortedMinutes.define(builder, config, input, output, lateTopic(), partitions);
      case "co-partitioned-join" ->
          CoPartitionedJoin.define(builder, config, input, rows, output, cluster::requireTopic);
      case "custom-layout" -> CustomLayout.define(builder, input, output, partitions);
      case "deltas" -> {
        config.putIfAbsent(
            StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        Deltas.define(builder, input, output, partitions);
      }
      default -> throw new AssertionError(name);
    }
    return new RunningTopology(builder, config);
  }

  void await(RunningTopology running) {
    try {
      running.stopped().join();
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      String reason = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
      throw new KafkaException("The example %s stopped: %s".formatted(name, reason), cause);
    }
  }

  private void checkOptions() {
    if (!NAMES.contains(name)) {
      throw new BadInputException(
          "There is no example named '%s'; choose one of %s."
              .formatted(name, String.join(", ", NAMES)));
    } else if (name.endsWith("-join") == (table == null)) {
      String advice = table == null ? "needs --table" : "reads no table; leave out --table";
      throw new BadInputException("The example %s %s.".formatted(name, advice));
    } else if (output.equals(input) || output.equals(table)) {
      throw new BadInputException(
          "The example would read its own output, %s, forever; choose another --output."
              .formatted(output));
    } else if (input.equals(table)) {
      throw new BadInputException(
          "--input and --table both name %s; they must be two topics.".formatted(input));
    }
  }

  /**
   * The application's id follows from the cluster, the example and its topics, so a restart
   * resumes.
   */
  private Properties streamsConfig() {
    List<String> topics = Stream.of(input, output, table).filter(Objects::nonNull).toList();
    topics.forEach(cluster::requireTopic);
    String run = cluster.ask(TopicInspector::clusterId) + String.join("/", topics);
    String digest = UUID.nameUUIDFromBytes(run.getBytes(UTF_8)).toString().substring(0, 8);
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "evenkeel-" + name + "-" + digest);
    // Tables show their updates on commit, and someone is watching.
    config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, name.equals("deltas") ? 100 : 1000);
    config.putAll(cluster.config());
    return config;
  }

  private String lateTopic() {
    String late = output + "-late";
    if (cluster.partitionsOf(late) == 0) {
      try (TopicInspector topics = TopicInspector.open(cluster.settings())) {
        topics.create(new NewTopic(late, Optional.of(1), Optional.empty()));
      }
    }
    return late;
  }
}
