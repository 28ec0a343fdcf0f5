package io.evenkeel.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    header = "Print a script that completes commands in bash and zsh.",
    footer = "  source <(evenkeel completion)")
final class CompletionCommand implements Runnable {
  private final Console console;

  CompletionCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    console.out().println(AutoComplete.bash("evenkeel", Evenkeel.commandLine(console)));
  }
}
