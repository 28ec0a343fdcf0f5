package io.evenkeel.cli.source;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.ReadAhead;
import io.evenkeel.key.Column;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.sample.KeySummary;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a CSV file as people save it. Whatever could be read in two ways is refused with its
 * line, and the text of a string key is never changed.
 */
public final class CsvSource implements KeySource {
  private final String name;
  private final long size;
  private final CsvFormat format;
  private final CsvText text;
  private final CsvHeader header;
  private final KeySpec spec;
  private final List<String> notes = new ArrayList<>();

  /**
   * Reads as far as the header.
   *
   * @param size the bytes in the stream, or 0 if that is not known
   * @param key null to take the file's only column
   */
  public CsvSource(
      String name, InputStream in, long size, CsvFormat format, @Nullable KeySpec key) {
    this.name = name;
    this.size = size;
    this.format = format;
    try {
      text = new CsvText(in, format.encoding());
      List<String> wanted = new ArrayList<>(format.measures());
      if (key != null) {
        key.columns().stream().filter(c -> !c.path().isEmpty()).forEach(c -> wanted.add(nameOf(c)));
      }
      header = CsvHeader.find(text.start(), format.separator(), wanted);
      spec = key != null ? key.untypedAsString() : onlyColumn();
      if (spec.columns().stream().anyMatch(column -> column.part() != null)) {
        throw new BadInputException(
            "split_part needs --topic. In a file, give the part a column of its own.");
      }
      if (key == null || key.columns().get(0).path().isEmpty()) {
        header.requireName(indexOf(spec.columns().get(0)));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw failure(e, "");
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public KeySpec keySpec() {
    return spec;
  }

  @Override
  public boolean hasSizes() {
    return format.bytesColumn() != null || format.valueColumn() != null;
  }

  @Override
  public boolean isInTimeOrder() {
    return format.weightColumn() == null;
  }

  @Override
  public Reading read(Supplier<KeySummary> newSummary, Tap tap, Progress progress) {
    KeySummary summary = newSummary.get();
    CsvBatches batches = null;
    try (ReadAhead worker = new ReadAhead()) {
      KeySpec subKey =
          summary.subKey().filter(this::canRead).map(KeySpec::untypedAsString).orElse(null);
      KeySpec both =
          subKey == null
              ? spec
              : new KeySpec(
                  Stream.concat(spec.columns().stream(), subKey.columns().stream()).toList());
      CsvRecords records =
          new CsvRecords(
              both,
              both.columns().stream().map(this::indexOf).toList(),
              header,
              format,
              (row, count, bytes) -> {
                Key key = subKey == null ? row : Rekey.to(spec, row);
                summary.add(key, subKey == null ? null : Rekey.to(subKey, row), count, bytes);
                tap.add(key, count, bytes);
              });
      batches = new CsvBatches(text, header, records.columns());
      try {
        for (CsvBatches.Batch batch = batches.next(); batch != null; batch = batches.next()) {
          CsvBatches.Batch full = batch;
          worker.submit(full.bytes(), () -> records.add(full));
          progress.reached(
              batches.rows(), size == 0 ? Double.NaN : (double) text.bytesRead() / size);
        }
      } finally {
        // A fault in an earlier line is the one to report.
        worker.finish();
      }
      records.refuseTotal(batches.lastIsCalledTotal(), batches.lastHasGaps());
      notes.addAll(batches.notes());
      notes.addAll(records.notes());
    } catch (UncheckedIOException | CsvParseException | IllegalArgumentException e) {
      throw failure(e, batches == null ? "" : " in or soon after line " + batches.line());
    }
    return new Reading(summary, null, notes.stream().map(note -> name + ": " + note).toList());
  }

  @Override
  public void close() {
    try {
      text.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the file has a sub-key's columns, apart from the key's. */
  private boolean canRead(KeySpec subKey) {
    List<Column> all = Stream.concat(spec.columns().stream(), subKey.columns().stream()).toList();
    try {
      return all.stream().noneMatch(column -> column.path().isEmpty())
          && all.stream().map(this::indexOf).distinct().count() == all.size();
    } catch (BadInputException noSuchColumn) {
      return false;
    }
  }

  private KeySpec onlyColumn() {
    String column = header.onlyColumnBesides(format.measures());
    notes.add(
        "Line %d is the header, and its column %s the key.".formatted(header.row().line(), column));
    return new KeySpec(List.of(new Column(Column.Source.KEY, List.of(column), null, false, true)))
        .untypedAsString();
  }

  private int indexOf(Column column) {
    return header.indexOf(
        column.path().isEmpty() ? header.onlyColumnBesides(format.measures()) : nameOf(column));
  }

  /** A field of the value, {@code value.tenant}, is the column {@code tenant}. */
  private static String nameOf(Column column) {
    return String.join(".", column.path());
  }

  private IllegalArgumentException failure(Exception e, String where) {
    if (e instanceof IllegalArgumentException ours && !BadInputException.covers(e)) {
      return ours;
    }
    Throwable cause = e;
    while ((cause instanceof CsvParseException || cause instanceof UncheckedIOException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String problem = cause.getMessage();
    if (cause instanceof CharacterCodingException) {
      problem =
          ("This is not %s text%s. Save it as UTF-8 CSV, or add --encoding, such as "
                  + "UTF-16 or windows-1252.")
              .formatted(format.encoding(), where);
    } else if (cause instanceof IOException) {
      problem =
          "Reading failed%s: %s."
              .formatted(where, Objects.requireNonNullElse(problem, "it is cut short"));
    } else if (cause instanceof CsvParseException) {
      problem = "A quote is out of place%s. Within quotes, write a quote twice.".formatted(where);
    }
    return new BadInputException(name + ": " + problem, e);
  }
}
