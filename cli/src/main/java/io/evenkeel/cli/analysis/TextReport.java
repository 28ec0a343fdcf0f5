package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.BarChart;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.sample.HeavyKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** An analysis on one screen. */
public final class TextReport {
  private static final int KEYS = 5;
  private static final int GROUPS = 10;
  private static final int SIDE_BY_SIDE_KEY_CHARS = 15;

  private final Analysis analysis;
  private final Terminal terminal;
  private final List<String> lines = new ArrayList<>();

  public TextReport(Analysis analysis, Terminal terminal) {
    this.analysis = analysis;
    this.terminal = terminal;
  }

  public List<String> lines() {
    lines.add(terminal.bold(Text.safe(analysis.source())) + ": " + Text.safe(analysis.size()));
    if (analysis.records().total > 0) {
      partitions();
      keys();
      strategies();
    }
    if (analysis.topic() != null) {
      planAndReaders(analysis.topic());
    }
    verdict();
    return lines;
  }

  private void partitions() {
    heading(analysis.placement(), "skew " + figures(Measure::skew));
    long[] bytes = analysis.measures().size() > 1 ? analysis.measures().get(1).loads : null;
    lines.addAll(new BarChart(analysis.records().loads, bytes, 0).lines(terminal));
  }

  private void keys() {
    heading("Heaviest keys", "floor " + figures(Measure::floor));
    List<List<List<String>>> lists = analysis.measures().stream().map(TextReport::keyRows).toList();
    boolean sideBySide =
        lists.stream()
            .flatMap(List::stream)
            .allMatch(r -> r.get(0).length() <= SIDE_BY_SIDE_KEY_CHARS);
    Table table = new Table("lrrlrr");
    for (int row = 0; sideBySide && row <= KEYS; row++) {
      List<String> cells = new ArrayList<>();
      for (List<List<String>> list : lists) {
        cells.addAll(row < list.size() ? list.get(row) : List.of("", "", ""));
      }
      if (!String.join("", cells).isEmpty()) {
        table.row(cells.toArray(String[]::new));
      }
    }
    if (!sideBySide) {
      lists.stream().flatMap(List::stream).forEach(row -> table.row(row.toArray(String[]::new)));
    }
    lines.addAll(table.lines());
  }

  private static List<List<String>> keyRows(Measure measure) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("by " + measure.name(), "", ""));
    for (HeavyKey heavy : measure.heaviest.stream().limit(KEYS).toList()) {
      String share = Text.percent(measure.share(Measure.estimate(heavy)));
      rows.add(List.of(KeyText.shown(heavy.key()), share, measure.format(heavy)));
    }
    if (measure.heaviest.isEmpty()) {
      rows.add(List.of("none stands out", "", ""));
    }
    return rows;
  }

  private void strategies() {
    heading("Skew with each strategy", "plans balance " + analysis.weighed().name());
    Table table = new Table("l" + "r".repeat(analysis.measures().size()) + "l");
    List<String> head = new ArrayList<>(List.of(""));
    analysis.measures().forEach(measure -> head.add(measure.name()));
    head.add("gives up");
    table.row(head.toArray(String[]::new));
    for (Outlook outlook : analysis.outlooks()) {
      List<String> cells = new ArrayList<>(List.of(outlook.name()));
      analysis.measures().forEach(measure -> cells.add(Text.ratio(outlook.skew(measure))));
      cells.add(outlook.givesUp());
      table.row(cells.toArray(String[]::new));
    }
    lines.addAll(table.lines());
  }

  private void planAndReaders(TopicFacts topic) {
    List<String> plan = Text.wrap(Text.safe(topic.describePlan()), 72);
    heading("Plan", plan.get(0));
    plan.stream().skip(1).forEach(line -> lines.add("  " + line));
    if (topic.groups().isEmpty()) {
      return;
    }
    heading("Readers", Text.count(topic.groups().size(), "group"));
    Table table = new Table("lrlrr").row("", "lag", "most", "members", "their skew");
    for (GroupLag group : topic.groups().stream().limit(GROUPS).toList()) {
      int worst = group.worstPartition();
      table.row(
          Text.shorten(Text.safe(group.id()), 28),
          Text.count(group.total()),
          group.total() == 0 ? "" : Text.count(group.lags().get(worst)) + " on " + worst,
          String.valueOf(group.members().size()),
          group.members().isEmpty() || !analysis.isMeasured()
              ? ""
              : Text.ratio(group.memberSkew(analysis.weighed().loads)));
    }
    lines.addAll(table.lines());
  }

  private void verdict() {
    Verdict verdict = analysis.verdict();
    String headline = verdict.cause().headline;
    lines.add("");
    lines.add(
        terminal.bold("Verdict: ")
            + (verdict.isFine() ? terminal.calm(headline) : terminal.alarming(headline)));
    verdict
        .paragraphs()
        .forEach(text -> Text.wrap(text, 78).forEach(line -> lines.add("  " + line)));
    if (verdict.next() != null) {
      lines.add(terminal.bold("Next: ") + Text.safe(verdict.next()));
    }
  }

  private void heading(String title, String detail) {
    lines.add("");
    lines.add(terminal.bold(title) + ": " + detail);
  }

  private String figures(ToDoubleFunction<Measure> figure) {
    return analysis.measures().stream()
        .map(measure -> Text.ratio(figure.applyAsDouble(measure)) + " by " + measure.name())
        .collect(Collectors.joining(", "));
  }
}
