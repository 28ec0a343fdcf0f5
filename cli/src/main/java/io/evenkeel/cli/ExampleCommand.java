package io.evenkeel.cli;

import io.evenkeel.cli.source.Broker;
import io.evenkeel.examples.Example;
import io.evenkeel.examples.ExampleOptions;
import io.evenkeel.examples.ExampleRunner;
import io.evenkeel.examples.Examples;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.Callable;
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
final class ExampleCommand implements Callable<Integer> {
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
      return Examples.all().stream().map(Example::name).iterator();
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    // A topology has no other way to warn than the log.
    System.getProperties().putIfAbsent(Evenkeel.OWN_LOG_LEVEL, "warn");
    Example example = Examples.named(name);
    Broker broker = cluster.broker();
    broker.requireTopic(input);
    ExampleRunner.run(
        example,
        new ExampleOptions(
            input, output, Optional.ofNullable(table), cluster.planTopic(), broker.config()));
    return ExitStatus.DONE;
  }
}
