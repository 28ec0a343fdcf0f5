package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Single options that several commands take. */
final class Mixins {
  private Mixins() {}

  static final class Topic {
    @Option(names = "--topic", paramLabel = "TOPIC", description = "The topic to read.")
    @Nullable String name;

    /** The name, for a command that can read nothing else. */
    String required() {
      if (name == null) {
        throw new BadInputException("Missing required option: '--topic=TOPIC'.");
      }
      return name;
    }
  }

  static final class Target {
    @Option(
        names = "--target",
        required = true,
        paramLabel = "TOPIC",
        description = "The topic to govern.")
    String name = "";
  }

  static final class Output {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;
  }
}
