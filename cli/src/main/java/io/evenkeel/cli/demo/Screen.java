package io.evenkeel.cli.demo;

import io.evenkeel.cli.terminal.BarChart;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.IntFunction;

/** What the demo prints. All charts share the first one's scale. */
final class Screen {
  private static final int WIDTH = 80;

  private final PrintWriter out;
  private final Terminal terminal;
  private final Table summary =
      new Table("lrrll").row("", "skew", "fullest", "keys whole", "in key order");
  private long fullScale;

  Screen(PrintWriter out, Terminal terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  void heading(String text) {
    print(List.of("", terminal.bold(text)));
  }

  void say(String paragraph) {
    print(Text.wrap(Text.safe(paragraph), WIDTH));
  }

  /** Draws a bar and a label for each partition, and keeps a row for the summary. */
  void chart(String name, Layout layout, IntFunction<String> label) {
    fullScale = fullScale == 0 ? layout.fullest() : fullScale;
    List<String> bars = new BarChart(layout.records(), null, fullScale).lines(terminal);
    for (int partition = 0; partition < bars.size(); partition++) {
      out.println((bars.get(partition) + "  " + label.apply(partition)).stripTrailing());
    }
    print(List.of("  skew " + terminal.bold(Text.ratio(layout.skew()))));
    note(name, layout);
  }

  /** Keeps a row for the summary. */
  void note(String name, Layout layout) {
    summary.row(
        name,
        Text.ratio(layout.skew()),
        Text.count(layout.fullest()),
        layout.keepsKeysWhole() ? "yes" : "no",
        layout.keepsKeyOrder() ? "yes" : "no");
  }

  void table(Table table) {
    print(table.lines());
  }

  void summarize() {
    heading("Summary");
    print(summary.lines());
  }

  private void print(List<String> lines) {
    lines.forEach(out::println);
    out.flush();
  }
}
