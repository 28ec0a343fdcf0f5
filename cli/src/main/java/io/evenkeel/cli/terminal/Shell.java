package io.evenkeel.cli.terminal;

/** Words as a POSIX shell takes them. */
public final class Shell {
  private Shell() {}

  /** An option with its value, which may itself look like an option. */
  public static String option(String name, String value) {
    return name + (value.startsWith("-") && value.length() > 1 ? "=" : " ") + quoted(value);
  }

  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
