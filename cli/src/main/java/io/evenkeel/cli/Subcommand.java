package io.evenkeel.cli;

/** What every command is given. */
abstract class Subcommand {
  @SuppressWarnings("NullAway.Init") // Set by Evenkeel before any command runs.
  Console console;
}
