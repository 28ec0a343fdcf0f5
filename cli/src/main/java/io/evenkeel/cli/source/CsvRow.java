package io.evenkeel.cli.source;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row of CSV. An empty cell is null unless it is quoted, as databases export them. */
public record CsvRow(long line, List<@Nullable String> cells) {
  /** The cells of a key as users type it: {@code ORD}, {@code acme,42} or {@code "a,b",}. */
  public static List<@Nullable String> cellsOf(String text) {
    // An unclosed quote swallows the empty line that is added here.
    try {
      List<CsvRow> rows = parser(",").build(new Handler(), text + "\n\n").stream().toList();
      if (rows.size() == 2 && rows.get(1).isBlank()) {
        return rows.get(0).cells;
      }
    } catch (CsvParseException e) {
      throw new BadInputException(notOneRow(text), e);
    }
    throw new BadInputException(notOneRow(text));
  }

  /** The first rows of a text, up to any that cannot be parsed with this separator. */
  static List<CsvRow> firstOf(String text, String separator, int limit) {
    List<CsvRow> rows = new ArrayList<>();
    try {
      parser(separator).build(new Handler(), text).stream().limit(limit).forEach(rows::add);
      return rows;
    } catch (CsvParseException wrongSeparatorOrBadRow) {
      return rows;
    }
  }

  static CsvReader.CsvReaderBuilder parser(String separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .skipEmptyLines(false)
        .allowExtraFields(true)
        .allowMissingFields(true);
  }

  boolean isBlank() {
    return filled() == 0;
  }

  /** How many cells hold more than spaces. */
  long filled() {
    return cells.stream().filter(cell -> cell != null && !cell.isBlank()).count();
  }

  /** The cells as column names. */
  List<String> names() {
    return cells.stream().map(cell -> cell == null ? "" : cell.strip()).toList();
  }

  private static String notOneRow(String text) {
    return "The key %s is not one CSV row. Put a cell with a quote or a line break in quotes, and double its own quotes."
        .formatted(text);
  }

  private static final class Handler extends AbstractBaseCsvCallbackHandler<CsvRow> {
    private List<@Nullable String> cells = new ArrayList<>();

    @Override
    protected void handleBegin(long line) {
      cells = new ArrayList<>();
    }

    @Override
    protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
      cells.add(length == 0 && !quoted ? null : new String(buffer, offset, length));
    }

    @Override
    protected void handleEmpty() {
      cells.add(null);
    }

    @Override
    protected CsvRow buildRecord() {
      return new CsvRow(getStartingLineNumber(), cells);
    }
  }
}
