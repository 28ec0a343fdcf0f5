package io.evenkeel.cli;

import io.evenkeel.local.LocalKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The command {@code example} on the shared broker, for a test to start and stop. */
final class Examples {
  private Examples() {}

  /** With its state in this folder, and a plan topic named after its input. */
  static ExampleCommand command(
      String name, String input, String output, String table, Path folder) {
    ExampleCommand command = new ExampleCommand();
    command.name = name;
    command.input = input;
    command.output = output;
    command.table = table;
    command.cluster.bootstrapServer = LocalKafka.shared().bootstrapServers();
    command.cluster.planTopic = input + "-plans";
    try {
      command.cluster.commandConfig =
          Files.write(
              folder.resolve("streams.properties"),
              List.of(
                  "state.dir=" + folder.resolve("state"),
                  "fetch.max.wait.ms=50",
                  "repartition.purge.interval.ms=" + Long.MAX_VALUE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return command;
  }
}
