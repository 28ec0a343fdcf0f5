package io.evenkeel.cli;

import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.terminal.Shell;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The options that a command was given, for printing the command to type next. */
final class GivenOptions {
  /** Those that say how to reach the cluster and how to decode its records. */
  static final Set<String> CONNECTION =
      Set.of(
          "--bootstrap-server",
          "--command-config",
          "--plan-topic",
          "--schema-registry-url",
          "--key-format",
          "--value-format",
          "--descriptor-file",
          "--key-message",
          "--value-message",
          "--key-deserializer",
          "--value-deserializer");

  private GivenOptions() {}

  /** Each chosen option with a space before it, as a shell takes it, less any password in a URL. */
  static String of(@Nullable CommandSpec command, Predicate<String> chosen) {
    StringBuilder words = new StringBuilder();
    for (OptionSpec option :
        requireNonNull(command).commandLine().getParseResult().matchedOptionsSet()) {
      String name = option.longestName();
      if (chosen.test(name) && !name.equals("--verbose")) {
        option
            .originalStringValues()
            .forEach(
                value ->
                    words
                        .append(' ')
                        .append(
                            option.arity().max() == 0
                                ? name
                                : Shell.option(
                                    name,
                                    name.endsWith("-url")
                                        ? value.replaceAll("://[^/,]*@", "://")
                                        : value)));
      }
    }
    return words.toString();
  }
}
