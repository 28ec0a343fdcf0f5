package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * The columns that decide where a record goes, in Spark's DDL and ORDER BY words: {@code origin
 * string, date timestamp desc nulls last}.
 *
 * <p>A name is a field of the record key; {@code value.x} is a field of the record value, {@code
 * header.x} a header, and {@code split_part(key, ':', 1)} a part of a string; dots reach nested
 * fields, and backticks quote odd names. A scalar key matches a one-column spec whatever the column
 * is called. A type may be left out where a Java class or a schema gives it.
 */
public record KeySpec(List<Column> columns) {
  /** {@code *}: the record key as one value, typed by its class or schema. */
  public static final KeySpec WHOLE_KEY = parse(KeySpecParser.WHOLE_KEY);

  /** {@code @bytes}: the record key as its serializer wrote it, which is what Kafka hashes. */
  public static final KeySpec SERIALIZED_KEY = parse(KeySpecParser.SERIALIZED_KEY);

  public KeySpec {
    columns = List.copyOf(columns);
    if (columns.isEmpty()) {
      throw new KeyException("A key spec needs at least one column, such as `id string`.");
    }
  }

  /**
   * Reads a spec; the inverse of {@link #toString}.
   *
   * @throws KeyException with the position and what was expected there
   */
  public static KeySpec parse(String text) {
    return new KeySpec(new KeySpecParser(text).columns());
  }

  /** Whether any column is a field of the record value. */
  public boolean readsValue() {
    return reads(Column.Source.VALUE);
  }

  /** Whether any column is in this part of a record. */
  public boolean reads(Column.Source part) {
    return columns.stream().anyMatch(column -> column.source() == part);
  }

  /** Whether the record key alone gives every column, so that equal keys are placed alike. */
  public boolean readsKeyOnly() {
    return columns.stream().allMatch(column -> column.source().followsFromKey());
  }

  /** Whether every column has a type. */
  public boolean isTyped() {
    return columns.stream().allMatch(column -> column.type() != null);
  }

  /** This spec with {@code string} wherever it gives no type, which is how text is read. */
  public KeySpec untypedAsString() {
    return new KeySpec(
        columns.stream().map(c -> c.type() == null ? c.withType(DataType.STRING) : c).toList());
  }

  @Override
  public String toString() {
    return columns.stream().map(Column::toString).collect(joining(", "));
  }
}
