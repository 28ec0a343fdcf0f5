package io.evenkeel.cli.terminal;

import io.evenkeel.internals.Skew;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How full each partition is, a bar a partition. Of more partitions than fit a screen, it shows the
 * fullest and the emptiest.
 */
public final class BarChart {
  private static final int MAX_ROWS = 24;
  private static final int FULLEST = 8;
  private static final int EMPTIEST = 2;
  private static final int WIDTH = 44;
  private static final String EIGHTHS = " ▏▎▍▌▋▊▉";

  private final List<Series> series = new ArrayList<>();
  private final long fullScale;

  /**
   * A chart of the records in each partition, with their bytes beside them if given.
   *
   * @param fullScale the fewest records that a full bar stands for, so that charts can be compared
   */
  public BarChart(long[] records, long @Nullable [] bytes, long fullScale) {
    this.fullScale = fullScale;
    series.add(new Series(records, Text::count));
    if (bytes != null) {
      series.add(new Series(bytes, Text::bytes));
    }
  }

  /** The chart, at most 80 columns wide. */
  public List<String> lines(Terminal terminal) {
    Table table = new Table("r" + "lr".repeat(series.size()));
    int partitions = series.get(0).loads.length;
    if (partitions <= MAX_ROWS) {
      IntStream.range(0, partitions).forEach(p -> table.row(row(p, terminal)));
      return table.lines();
    }
    List<Integer> fullestFirst =
        IntStream.range(0, partitions)
            .boxed()
            .sorted(Comparator.comparingDouble(p -> -fullness(p)))
            .toList();
    fullestFirst.subList(0, FULLEST).forEach(p -> table.row(row(p, terminal)));
    table.row("⋮", Text.count(partitions - FULLEST - EMPTIEST) + " in between");
    fullestFirst
        .subList(partitions - EMPTIEST, partitions)
        .forEach(p -> table.row(row(p, terminal)));
    return table.lines();
  }

  private double fullness(int partition) {
    return series.stream().mapToDouble(s -> s.overMean(partition)).max().orElseThrow();
  }

  private String[] row(int partition, Terminal terminal) {
    List<String> cells = new ArrayList<>(List.of(Integer.toString(partition)));
    int width = WIDTH / series.size();
    for (int i = 0; i < series.size(); i++) {
      Series each = series.get(i);
      long load = each.loads[partition];
      String bar = bar(load, Math.max(each.largest, i == 0 ? fullScale : 0), width);
      cells.add(each.overMean(partition) > Skew.EVEN ? terminal.alarming(bar) : terminal.calm(bar));
      cells.add(each.format.apply(load));
    }
    return cells.toArray(String[]::new);
  }

  /** Only an empty partition has no bar at all. */
  private static String bar(long load, long full, int width) {
    int eighths = load == 0 ? 0 : (int) Math.max(1, Math.round(8.0 * width * load / full));
    String bar = "█".repeat(eighths / 8) + EIGHTHS.charAt(eighths % 8) + " ".repeat(width);
    return bar.substring(0, width);
  }

  private static final class Series {
    final long[] loads;
    final LongFunction<String> format;
    final long largest;
    final double mean;

    Series(long[] loads, LongFunction<String> format) {
      this.loads = loads.clone();
      this.format = format;
      this.largest = Arrays.stream(loads).max().orElse(0);
      this.mean = Arrays.stream(loads).average().orElse(0);
    }

    double overMean(int partition) {
      return mean == 0 ? 0 : loads[partition] / mean;
    }
  }
}
