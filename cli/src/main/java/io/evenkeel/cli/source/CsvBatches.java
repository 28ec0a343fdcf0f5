package io.evenkeel.cli.source;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.PlainCells;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rows below the header into batches of the wanted cells, and makes no string of any other
 * cell. It drops blank rows and refuses those that do not have the header's shape.
 */
final class CsvBatches {
  private static final int ROWS = 4096;
  private static final int CHARS = 1 << 20;
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?");

  /** A column of the file, and what it should hold. */
  record Wanted(int index, DataType.Kind kind) {}

  /** Rows one after another, each with the wanted cells as {@link PlainCells} gives them. */
  static final class Batch {
    final long[] lines = new long[ROWS];
    final @Nullable Object[] cells;
    int rows;
    private long chars;

    private Batch(int columns) {
      cells = new Object[ROWS * columns];
    }

    /** About how much memory it takes. */
    long bytes() {
      return chars + 64L * cells.length;
    }
  }

  private final CsvText text;
  private final long headerLine;
  private final int fewestCells;
  private final int mostCells;
  private final Wanted[] columns;
  private final Handler handler = new Handler();
  private final Iterator<Handler> parsed;

  private Batch batch;
  private long rows;
  private long emptyLines;
  private long emptyLinesBetweenRows;
  private long firstLineOfSpaces;
  private boolean lastIsCalledTotal;
  private boolean lastHasGaps;

  CsvBatches(CsvText text, CsvHeader header, List<Wanted> columns) {
    this.text = text;
    this.headerLine = header.row().line();
    this.fewestCells = header.width();
    // Some programs end every row with a separator, though not the header.
    int firstRow = header.rows().isEmpty() ? 0 : header.rows().get(0).cells().size();
    this.mostCells = Math.max(header.row().cells().size(), firstRow);
    this.columns = columns.toArray(Wanted[]::new);
    this.batch = new Batch(this.columns.length);
    this.parsed = CsvRow.parser(header.separator()).build(handler, text).iterator();
  }

  /** The next rows, or null at the end. */
  @Nullable Batch next() {
    while (batch.rows < ROWS && batch.chars < CHARS && parsed.hasNext()) {
      take(parsed.next());
    }
    Batch full = batch;
    batch = new Batch(columns.length);
    return full.rows == 0 ? null : full;
  }

  long rows() {
    return rows;
  }

  long line() {
    return handler.line;
  }

  /** Whether the last row starts with a word such as Total. */
  boolean lastIsCalledTotal() {
    return lastIsCalledTotal;
  }

  /** Whether the last row has an empty cell. */
  boolean lastHasGaps() {
    return lastHasGaps;
  }

  /** Only in a file of one column could a blank row have been meant as a key. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (mostCells == 1 && emptyLinesBetweenRows > 0) {
      notes.add(
          "Skipped %s; an empty key is written \"\"."
              .formatted(Text.count(emptyLinesBetweenRows, "empty line")));
    }
    if (firstLineOfSpaces > 0) {
      notes.add("Line %d holds only spaces, and was read as a key.".formatted(firstLineOfSpaces));
    }
    return notes;
  }

  private void take(Handler row) {
    if (row.line <= headerLine) {
      return;
    }
    if (row.swallowedTheEnd) {
      throw new BadInputException(
          "Line %d opens a quote that is never closed.".formatted(row.line));
    }
    if (row.filled == 0) {
      if (mostCells > 1 || row.cells != 1) {
        emptyLines++;
        return;
      }
      if (firstLineOfSpaces == 0 && !row.quoted) {
        firstLineOfSpaces = row.line;
      }
    }
    if (row.cells < fewestCells || row.cells > mostCells || row.lastFilled >= fewestCells) {
      throw new BadInputException(
          "Line %d has %s, but the header in line %d has %d. %s"
              .formatted(
                  row.line,
                  Text.count(row.cells, "cell"),
                  headerLine,
                  fewestCells,
                  row.cells < fewestCells
                      ? "Complete the row, or remove it if it is no record."
                      : "Put quotes around a cell that holds the separator, or add --separator."));
    }
    lastIsCalledTotal = row.calledTotal;
    lastHasGaps = row.filled < fewestCells;
    emptyLinesBetweenRows = emptyLines;
    batch.lines[batch.rows++] = row.line;
    rows++;
  }

  /** Writes the wanted cells straight into the batch's next row, which {@link #take} may keep. */
  private final class Handler extends AbstractBaseCsvCallbackHandler<Handler> {
    long line;
    int cells;
    int filled;
    int lastFilled;
    boolean quoted;
    boolean calledTotal;
    boolean swallowedTheEnd;

    @Override
    protected void handleBegin(long startingLine) {
      line = startingLine;
      cells = 0;
      filled = 0;
      lastFilled = -1;
      calledTotal = false;
    }

    @Override
    protected void handleField(int index, char[] buffer, int offset, int length, boolean inQuotes) {
      cells++;
      quoted = inQuotes;
      if (!isBlank(buffer, offset, length)) {
        if (filled++ == 0 && mostCells > 1) {
          calledTotal = isTotal(buffer, offset, length);
        }
        lastFilled = index;
      }
      if (inQuotes && text.hasEnded()) {
        swallowedTheEnd = new String(buffer, offset, length).endsWith(CsvText.END);
      }
      for (int i = 0; i < columns.length; i++) {
        if (columns[i].index == index) {
          batch.cells[batch.rows * columns.length + i] =
              length == 0 && !inQuotes
                  ? null
                  : PlainCells.read(columns[i].kind, buffer, offset, length);
          batch.chars += length;
        }
      }
    }

    @Override
    protected Handler buildRecord() {
      return this;
    }
  }

  private static boolean isBlank(char[] buffer, int offset, int length) {
    for (int i = offset; i < offset + length; i++) {
      if (buffer[i] != ' ' && buffer[i] != '\t') {
        return false;
      }
    }
    return true;
  }

  private static boolean isTotal(char[] buffer, int offset, int length) {
    return length >= "sum".length()
        && length <= "grand totals:".length()
        && "oOuUrR".indexOf(buffer[offset + 1]) >= 0
        && "tTsSgG".indexOf(buffer[offset]) >= 0
        && TOTAL.matcher(CharBuffer.wrap(buffer, offset, length)).matches();
  }
}
