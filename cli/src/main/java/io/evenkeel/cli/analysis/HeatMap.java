package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.Timeline;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.Weight;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Partitions over time, as SVG: the redder a cell, the further that partition was above the mean
 * then.
 */
final class HeatMap {
  private static final int WIDTH = 880;
  private static final int HEIGHT = 200;
  private static final int LEFT = 40;

  /** Beyond this many partitions, a row shows the fullest of several. */
  private static final int MAX_ROWS = 64;

  private static final double FULL_RED_AT = 4;

  private HeatMap() {}

  static void draw(Timeline timeline, HtmlPage page) {
    int perRow = (timeline.partitions() + MAX_ROWS - 1) / MAX_ROWS;
    int rows = (timeline.partitions() + perRow - 1) / perRow;
    double width = (double) (WIDTH - LEFT) / timeline.columns();
    double height = (double) HEIGHT / rows;
    page.add("<section><h2>Partitions over time</h2>");
    page.add(
        "<p class=soft>Records in each partition, against the mean at that time. Blue is up to the mean, and red above it. Older columns may each cover more time.</p>");
    page.add(
        "<svg class=heat viewBox='0 0 %d %d' role=img aria-label='records in each partition over time'>",
        WIDTH, HEIGHT + 20);
    for (int column = 0; column < timeline.columns(); column++) {
      long[] loads = timeline.loads(column, column + 1, Weight.RECORDS);
      double mean = Arrays.stream(loads).average().orElseThrow();
      double chance = Skew.byChance(loads.length, timeline.records(column, column + 1));
      for (int row = 0; row < rows && mean > 0; row++) {
        int partition =
            IntStream.range(row * perRow, Math.min(loads.length, (row + 1) * perRow))
                .reduce((a, b) -> loads[b] > loads[a] ? b : a)
                .orElseThrow();
        double load = (double) loads[partition] / mean;
        boolean over = load > Math.max(Skew.EVEN, chance);
        page.add(
            "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f' opacity='%.2f'><title>Partition %d from %s: %s</title></rect>",
            over ? "over" : "",
            LEFT + column * width,
            row * height,
            width * 0.94,
            height * 0.92,
            over ? Math.min(1, load / FULL_RED_AT + 0.2) : 0.35 * Math.min(1.2, load),
            partition,
            Text.time(timeline.start(column)),
            Text.count(loads[partition], "record"));
      }
    }
    for (int row = 0; row < rows; row += (rows + 11) / 12) {
      page.add(
          "<text x='%d' y='%.1f' text-anchor=end>%d</text>",
          LEFT - 6, (row + 0.5) * height + 4, row * perRow);
    }
    int middle = timeline.columns() / 2;
    label(page, LEFT, "start", timeline.start(0));
    if (middle > 1) {
      label(page, LEFT + middle * width, "middle", timeline.start(middle));
    }
    label(page, WIDTH, "end", timeline.start(timeline.columns()));
    page.add("</svg></section>");
  }

  private static void label(HtmlPage page, double x, String anchor, Instant time) {
    page.add(
        "<text x='%.1f' y='%d' text-anchor=%s>%s</text>", x, HEIGHT + 15, anchor, Text.time(time));
  }
}
