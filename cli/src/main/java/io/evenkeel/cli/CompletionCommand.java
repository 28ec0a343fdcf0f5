package io.evenkeel.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    header = "Print a script that completes commands in bash and zsh.",
    footer = "  source <(evenkeel completion)")
final class CompletionCommand extends Subcommand implements Runnable {
  @Override
  public void run() {
    console.out().println(AutoComplete.bash("evenkeel", Evenkeel.commandLine(console)));
  }
}
