package io.evenkeel.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.source.CsvBatches.Wanted;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.DataType;
import io.evenkeel.key.DataType.Kind;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns rows into keys with their weights, and passes them on. */
final class CsvRecords {
  /** How databases export a null. No number or date is spelt so; in a string column it is text. */
  private static final Pattern NULL = Pattern.compile("\\s*((?i)null|\\\\N)\\s*");

  private static final int ABSENT = -1;
  private static final long MAX_WEIGHT = 1_000_000_000_000_000L;
  private static final long MAX_BYTES = 1000 * MAX_WEIGHT;

  private final KeySpec spec;
  private final KeySource.Tap sink;
  private final List<String> names;
  private final List<Wanted> columns = new ArrayList<>();
  private final boolean[] isString;
  private final List<UnaryOperator<@Nullable String>> spellings = new ArrayList<>();
  private final Map<Integer, Numbers> fractionalColumns = new HashMap<>();
  private final Numbers counts;
  private final int weightAt;
  private final int bytesAt;
  private final int valueAt;

  private boolean needsRespelling;
  private long rows;
  private long total;
  private double totalBytes;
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
    this.isString = new boolean[keyColumns.size()];
    this.counts = new Numbers(format.decimalMark());
    for (int i = 0; i < keyColumns.size(); i++) {
      DataType type = Objects.requireNonNull(spec.columns().get(i).type());
      columns.add(new Wanted(keyColumns.get(i), type.kind()));
      isString[i] = type.equals(DataType.STRING);
      if (isString[i] || type.equals(DataType.BINARY)) {
        spellings.add(cell -> cell);
      } else {
        UnaryOperator<String> spelling = spelling(type, header, keyColumns.get(i), format);
        spellings.add(
            cell ->
                cell == null || cell.isBlank() || NULL.matcher(cell).matches()
                    ? null
                    : spelling.apply(cell));
      }
    }
    this.weightAt = want(format.weightColumn(), Kind.BIGINT, header);
    this.bytesAt = want(format.bytesColumn(), Kind.BIGINT, header);
    this.valueAt = want(format.valueColumn(), Kind.STRING, header);
  }

  /** The file's columns whose cells a batch must hold. */
  List<Wanted> columns() {
    return columns;
  }

  void add(CsvBatches.Batch batch) {
    int width = columns.size();
    @Nullable Object[] keyCells = new Object[isString.length];
    for (int row = 0, at = 0; row < batch.rows; row++, at += width) {
      lastLine = batch.lines[row];
      System.arraycopy(batch.cells, at, keyCells, 0, keyCells.length);
      try {
        add(keyOf(keyCells), batch.cells, at);
      } catch (KeyException e) {
        throw new BadInputException("Line %d: %s".formatted(lastLine, e.getMessage()), e);
      }
    }
  }

  private void add(Key key, @Nullable Object[] cells, int at) {
    long records = weightAt == ABSENT ? 1 : count(cells[at + weightAt], weightAt);
    long bytes = bytesAt == ABSENT ? 0 : count(cells[at + bytesAt], bytesAt);
    String value = valueAt == ABSENT ? null : (String) cells[at + valueAt];
    if (value != null) {
      int length = value.getBytes(UTF_8).length;
      bytes = (double) records * length > MAX_BYTES ? Long.MAX_VALUE : records * length;
    }
    lastIsKeyless = key.isAbsent();
    lastIsSum = weightAt != ABSENT && rows++ > 1 && records == total;
    total += records;
    totalBytes += (double) bytes;
    if (total > MAX_WEIGHT || totalBytes > MAX_BYTES) {
      throw new BadInputException(
          "By line %d the weights add up to more than %s; divide them all by the same number."
              .formatted(lastLine, Text.count(total > MAX_WEIGHT ? MAX_WEIGHT : MAX_BYTES)));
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
      throw new BadInputException(
          ("Line %d, the last, looks like a row of totals. Remove it or, if it is a "
                  + "record, move it up.")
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

  private int want(@Nullable String column, Kind kind, CsvHeader header) {
    if (column == null) {
      return ABSENT;
    }
    columns.add(new Wanted(header.indexOf(column), kind));
    return columns.size() - 1;
  }

  @SuppressWarnings("NullAway") // It misreads nullable varargs in compiled classes.
  private Key keyOf(@Nullable Object[] cells) {
    for (int i = 0; i < cells.length; i++) {
      if (!isString[i] && cells[i] instanceof String) {
        List<@Nullable String> texts = new ArrayList<>(cells.length);
        for (Object cell : cells) {
          texts.add(cell == null ? null : cell.toString());
        }
        return parse(texts);
      }
    }
    return Key.of(spec, cells);
  }

  /** Most files spell values as the library does. The others take the slower way from then on. */
  private Key parse(List<@Nullable String> cells) {
    try {
      if (needsRespelling) {
        return Key.parse(spec, respelt(cells));
      }
      Key key = Key.parse(spec, cells);
      fractionalColumns.forEach((column, numbers) -> numbers.wasRead(cells.get(column), lastLine));
      return key;
    } catch (KeyException e) {
      if (needsRespelling) {
        throw e;
      }
      needsRespelling = true;
      return parse(cells);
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
        fractionalColumns.put(spellings.size(), numbers);
        yield numbers::fractional;
      }
      case DATE -> cell -> dates.parse(cell).toLocalDate().toString();
      case TIMESTAMP -> cell -> dates.parse(cell).toString();
      case TIMESTAMP_NTZ -> cell -> dates.parse(cell).toLocalDateTime().toString();
      default -> cell -> cell;
    };
  }

  private long count(@Nullable Object cell, int at) {
    if (cell instanceof Long count && count >= 0 && count <= MAX_WEIGHT) {
      return count;
    }
    String text = Objects.toString(cell, "");
    BigInteger count;
    try {
      count = new BigInteger(counts.whole(text));
    } catch (IllegalArgumentException e) {
      throw badCell(text, at, e.getMessage());
    }
    if (count.signum() < 0 || count.compareTo(BigInteger.valueOf(MAX_WEIGHT)) > 0) {
      throw badCell(text, at, "is not a count from 0 to " + Text.count(MAX_WEIGHT));
    }
    return count.longValue();
  }

  private IllegalArgumentException badCell(
      @Nullable String cell, int at, @Nullable String problem) {
    String shown = Text.shorten(Objects.requireNonNullElse(cell, ""), 60);
    return new BadInputException(
        "Line %d: \"%s\" in column %s %s."
            .formatted(lastLine, shown, names.get(columns.get(at).index()), problem));
  }
}
