package io.evenkeel.cli;

import io.evenkeel.cli.demo.Demo;
import io.evenkeel.internals.TopicInspector;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    header = "See each strategy even out real flights, on a real broker.",
    customSynopsis = "evenkeel demo [--bootstrap-server H] [--schema-registry-url U]",
    description =
        "Starts a broker in process unless one is named, and deletes the topics that it made.",
    footer = {"  evenkeel demo", "  evenkeel demo --bootstrap-server broker:9092"})
final class DemoCommand extends Subcommand implements Runnable {
  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description = "The registry for the demo's Avro keys.")
  @Nullable String registryUrl;

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  @Override
  public void run() {
    if (!cluster.config().isEmpty()) {
      cluster.ask(TopicInspector::clusterId);
    }
    Demo.run(cluster.config(), registryUrl, console.out(), console.terminal());
  }
}
