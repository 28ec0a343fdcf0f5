package io.evenkeel.cli.terminal;

import java.util.ArrayList;
import java.util.List;

/** Rows of cells in aligned columns. Cells are printed as given: see {@link Text#safe}. */
public final class Table {
  private final String alignment;
  private final List<List<String>> rows = new ArrayList<>();

  /** A table with a column for each letter: {@code l} aligns it left and {@code r} right. */
  public Table(String alignment) {
    this.alignment = alignment;
  }

  /** Adds a row, which may leave out its last cells. */
  public Table row(String... cells) {
    rows.add(List.of(cells));
    return this;
  }

  /** The rows, indented by two spaces. */
  public List<String> lines() {
    int[] widths = new int[alignment.length()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Text.width(row.get(i)));
      }
    }
    return rows.stream().map(row -> line(row, widths)).toList();
  }

  private String line(List<String> row, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < row.size(); i++) {
      String cell = row.get(i);
      String padding = " ".repeat(widths[i] - Text.width(cell));
      line.append("  ").append(alignment.charAt(i) == 'r' ? padding + cell : cell + padding);
    }
    return line.toString().stripTrailing();
  }
}
