package io.evenkeel.benchmarks;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Prints results as they come, as rows of a Markdown table. */
public final class Report {
  private final PrintStream out;

  Report(PrintStream out, String suite) {
    this.out = out;
    out.println("\n### " + suite + "\n");
    row("what", "Evenkeel", "peer", "", "ratio", "target");
    row("---", "---:", "---:", "---", "---:", "---");
  }

  /**
   * Reports two figures, and how many times better ours is.
   *
   * @param target the ratio to reach, or 0 if there is none
   */
  public void ratio(
      String what,
      String peer,
      String unit,
      double ours,
      double theirs,
      Better better,
      double target) {
    double ratio = better == Better.HIGHER ? ours / theirs : theirs / ours;
    row(
        what,
        digits(ours) + " " + unit,
        digits(theirs),
        peer,
        String.format(Locale.ROOT, "%.2f×", ratio),
        target == 0 ? "" : digits(target) + "×" + (ratio < target ? ", **missed**" : ""));
  }

  /** Reports a figure that has no peer, and the most that it should be. */
  public void atMost(String what, String unit, double ours, double limit) {
    String verdict = "at most " + digits(limit) + (ours > limit ? ", **missed**" : "");
    row(what, digits(ours) + " " + unit, "", "", "", verdict);
  }

  private static String digits(double figure) {
    return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  private void row(String... cells) {
    out.println("| " + String.join(" | ", cells) + " |");
  }
}
