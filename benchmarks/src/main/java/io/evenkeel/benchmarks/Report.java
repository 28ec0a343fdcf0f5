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

  /** Reports two rates, and how many times higher ours is. A target of 0 is none. */
  public void rates(
      String what, String peer, String unit, double ours, double theirs, double target) {
    row(what, digits(ours) + " " + unit, digits(theirs), peer, verdict(ours / theirs, target));
  }

  /** As {@link #rates}, for figures of which less is better. */
  public void times(
      String what, String peer, String unit, double ours, double theirs, double target) {
    row(what, digits(ours) + " " + unit, digits(theirs), peer, verdict(theirs / ours, target));
  }

  /** Reports a figure that has no peer, and the most that it should be. */
  public void atMost(String what, String unit, double ours, double limit) {
    String verdict = "at most " + digits(limit) + (ours > limit ? ", **missed**" : "");
    row(what, digits(ours) + " " + unit, "", "", "", verdict);
  }

  /** Reports a figure that has neither a peer nor a target. */
  public void figure(String what, String unit, double ours) {
    row(what, digits(ours) + " " + unit, "", "", "", "");
  }

  private static String verdict(double ratio, double target) {
    String goal = target == 0 ? "" : digits(target) + "×" + (ratio < target ? ", **missed**" : "");
    return String.format(Locale.ROOT, "%.2f× | %s", ratio, goal);
  }

  private static String digits(double figure) {
    return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  private void row(String... cells) {
    out.println("| " + String.join(" | ", cells) + " |");
  }
}
