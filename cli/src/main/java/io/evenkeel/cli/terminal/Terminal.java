package io.evenkeel.cli.terminal;

import java.util.Map;

/** Whether output may be coloured, and the few styles that Evenkeel uses. */
public enum Terminal {
  /** No escape codes: for pipes, files and tests. */
  PLAIN,
  /** ANSI colours. */
  COLOUR;

  /**
   * The style for this process's standard output. Java cannot tell which of its streams is a
   * terminal, so the launcher says so in the system property {@code evenkeel.stdout.terminal}.
   */
  public static Terminal ofStandardOutput() {
    return of(Boolean.getBoolean("evenkeel.stdout.terminal"), System.getenv());
  }

  static Terminal of(boolean isTerminal, Map<String, String> environment) {
    boolean declined =
        !environment.getOrDefault("NO_COLOR", "").isEmpty()
            || "dumb".equals(environment.get("TERM"));
    return isTerminal && !declined ? COLOUR : PLAIN;
  }

  /** Styles a heading. */
  public String bold(String text) {
    return styled("1", text);
  }

  /** Styles what is as it should be. */
  public String calm(String text) {
    return styled("36", text);
  }

  /** Styles what needs attention. */
  public String alarming(String text) {
    return styled("31", text);
  }

  private String styled(String code, String text) {
    return this == PLAIN ? text : "\033[" + code + "m" + text + "\033[0m";
  }
}
