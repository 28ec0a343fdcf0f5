package io.evenkeel.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.examples.terminal.Text;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns rows into keys with their weights, and passes them on. */
final class CsvRecords {
  private static final int ABSENT = -1;
  private static final long MAX_WEIGHT = 1L << 50;

  private final KeySpec spec;
  private final KeySource.Tap sink;
  private final List<String> names;
  private final List<Integer> columns;
  private final List<UnaryOperator<@Nullable String>> spellings = new ArrayList<>();
  private final Numbers counts;
  private final int weightAt;
  private final int bytesAt;
  private final int valueAt;

  private boolean needsRespelling;
  private long rows;
  private long total;
  private long keyless;
  private long firstKeylessLine;
  private long lastLine;
  private boolean lastIsKeyless;
  private boolean lastIsSum;

  CsvRecords(
      KeySpec spec,
      List<Integer> keyColumns,
      CsvHeader header,
      CsvFormat format,
      KeySource.Tap sink) {
    this.spec = spec;
    this.sink = sink;
    this.names = header.row().names();
    this.columns = new ArrayList<>(keyColumns);
    this.weightAt = want(format.weightColumn(), header);
    this.bytesAt = want(format.bytesColumn(), header);
    this.valueAt = want(format.valueColumn(), header);
    this.counts = new Numbers(format.decimalMark());
    for (int i = 0; i < keyColumns.size(); i++) {
      DataType type = Objects.requireNonNull(spec.columns().get(i).type());
      if (type.equals(DataType.STRING) || type.equals(DataType.BINARY)) {
        spellings.add(cell -> cell);
      } else {
        UnaryOperator<String> spelling = spelling(type, header, keyColumns.get(i), format);
        spellings.add(cell -> cell == null || cell.isBlank() ? null : spelling.apply(cell));
      }
    }
  }

  /** The file's columns whose cells a batch must hold. */
  List<Integer> columns() {
    return columns;
  }

  void add(CsvBatches.Batch batch) {
    int width = columns.size();
    @Nullable String[] keyCells = new String[spec.columns().size()];
    List<@Nullable String> keyView = Arrays.asList(keyCells);
    for (int row = 0, at = 0; row < batch.rows; row++, at += width) {
      lastLine = batch.lines[row];
      System.arraycopy(batch.cells, at, keyCells, 0, keyCells.length);
      try {
        add(keyOf(keyView), batch.cells, at);
      } catch (KeyException e) {
        throw new IllegalArgumentException("Line %d: %s".formatted(lastLine, e.getMessage()), e);
      }
    }
  }

  private void add(Key key, @Nullable String[] cells, int at) {
    long records = weightAt == ABSENT ? 1 : count(cells[at + weightAt], weightAt);
    long bytes = bytesAt == ABSENT ? 0 : count(cells[at + bytesAt], bytesAt);
    String value = valueAt == ABSENT ? null : cells[at + valueAt];
    if (value != null) {
      bytes = records * value.getBytes(UTF_8).length;
    }
    lastIsKeyless = key.isAbsent();
    lastIsSum = weightAt != ABSENT && rows++ > 1 && records == total;
    total += records;
    if (total > MAX_WEIGHT) {
      throw new IllegalArgumentException(
          "By line %d the weights add up to more than %s; divide them all by the same number."
              .formatted(lastLine, Text.count(MAX_WEIGHT)));
    }
    if (lastIsKeyless && keyless++ == 0) {
      firstKeylessLine = lastLine;
    }
    if (records > 0) {
      sink.add(key, records, bytes);
    }
  }

  /** A row of totals would count as a record, and with weights as half of all the traffic. */
  void refuseTotal(boolean lastIsCalledTotal, boolean lastHasGaps) {
    if (lastIsCalledTotal ? lastHasGaps || lastIsSum : lastIsKeyless && lastIsSum) {
      throw new IllegalArgumentException(
          "Line %d, the last, looks like a row of totals. Remove it or, if it is a record, move it up."
              .formatted(lastLine));
    }
  }

  List<String> notes() {
    return keyless == 0
        ? List.of()
        : List.of(
            "Read an empty key as null in %s, first in line %d."
                .formatted(Text.count(keyless, "row"), firstKeylessLine));
  }

  private int want(@Nullable String column, CsvHeader header) {
    if (column == null) {
      return ABSENT;
    }
    columns.add(header.indexOf(column));
    return columns.size() - 1;
  }

  /** Most files spell values as the library does. The others take the slower way from then on. */
  private Key keyOf(List<@Nullable String> cells) {
    try {
      return needsRespelling ? Key.parse(spec, respelt(cells)) : Key.parse(spec, cells);
    } catch (KeyException e) {
      if (needsRespelling) {
        throw e;
      }
      needsRespelling = true;
      return keyOf(cells);
    }
  }

  private List<@Nullable String> respelt(List<@Nullable String> cells) {
    List<@Nullable String> respelt = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      try {
        respelt.add(spellings.get(i).apply(cells.get(i)));
      } catch (IllegalArgumentException e) {
        throw badCell(cells.get(i), i, e.getMessage());
      }
    }
    return respelt;
  }

  private UnaryOperator<String> spelling(
      DataType type, CsvHeader header, int column, CsvFormat format) {
    Dates dates = new Dates(format.dateOrder());
    Numbers numbers = new Numbers(format.decimalMark());
    for (CsvRow row : header.rows()) {
      if (column < row.cells().size()) {
        dates.learnFrom(row.names().get(column));
        numbers.learnFrom(row.names().get(column));
      }
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT -> numbers::whole;
      case FLOAT, DOUBLE, DECIMAL -> {
        // Semicolons come from places where 1.234 is more than a thousand.
        needsRespelling |= header.separator().startsWith(";") || numbers.hasDecimalComma();
        yield numbers::fractional;
      }
      case DATE -> cell -> dates.parse(cell).toLocalDate().toString();
      case TIMESTAMP -> cell -> dates.parse(cell).toString();
      case TIMESTAMP_NTZ -> cell -> dates.parse(cell).toLocalDateTime().toString();
      default -> cell -> cell;
    };
  }

  private long count(@Nullable String cell, int at) {
    String digits;
    try {
      digits = counts.whole(Objects.requireNonNullElse(cell, ""));
    } catch (IllegalArgumentException e) {
      throw badCell(cell, at, e.getMessage());
    }
    if (digits.startsWith("-") || digits.length() > 15) {
      throw badCell(cell, at, "is not a count from 0 to 999,999,999,999,999");
    }
    return Long.parseLong(digits);
  }

  private IllegalArgumentException badCell(
      @Nullable String cell, int at, @Nullable String problem) {
    String shown = Text.shorten(Objects.requireNonNullElse(cell, ""), 60);
    return new IllegalArgumentException(
        "Line %d: \"%s\" in column %s %s."
            .formatted(lastLine, shown, names.get(columns.get(at)), problem));
  }
}
