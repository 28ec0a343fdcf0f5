package io.evenkeel.key.internals;

import static java.util.Objects.requireNonNull;

import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a spec's columns in a record, as whatever carries them. Take the two roots once for each
 * record, then ask for the columns.
 *
 * <p>{@code KeyReader} is the reference way to read a key. Three short cuts exist for speed alone,
 * and must give its answer: {@link ScalarReader}; the router's own test for longs and UTF-8; and
 * the routers, which hash or search column by column with no key made. {@code RouterTest} compares
 * all four, from objects and from bytes.
 */
public final class ColumnFinder {
  private final Column[] columns;

  /** What is read for each column: itself, or the string of which it is a part. */
  private final Column[] wholes;

  /** The position of each whole among the distinct ones of its source. */
  private final int[] positions;

  private final Source[] sources;

  private final @Nullable SplitPart[] parts;
  private final boolean onlyParts;
  private final @Nullable RecordPartReader keys;
  private final @Nullable RecordPartReader values;

  public ColumnFinder(KeySpec spec, Decoding decoding) {
    columns = spec.columns().toArray(Column[]::new);
    wholes = spec.columns().stream().map(ColumnFinder::whole).toArray(Column[]::new);
    positions =
        Arrays.stream(wholes).mapToInt(whole -> from(whole.source()).indexOf(whole)).toArray();
    sources = spec.columns().stream().map(Column::source).toArray(Source[]::new);
    parts = new SplitPart[columns.length];
    for (int i = 0; i < parts.length; i++) {
      Column.Part part = columns[i].part();
      parts[i] = part == null ? null : new SplitPart(part);
    }
    onlyParts = spec.columns().stream().allMatch(c -> c.source() != Source.KEY || c.part() != null);
    keys = reader(Source.KEY, decoding.formats().key(), decoding.keyDeserializer());
    values = reader(Source.VALUE, decoding.formats().value(), decoding.valueDeserializer());
  }

  public @Nullable Object keyRoot(RecordView record) {
    if (keys == null || (onlyParts && record.key() instanceof Key)) {
      return record.key();
    }
    return keys.root(record.topic(), record.headers(), record.key(), record.keyBytes());
  }

  public @Nullable Object valueRoot(RecordView record) {
    return values == null
        ? null
        : values.root(record.topic(), record.headers(), record.value(), record.valueBytes());
  }

  /** One column's value, for {@link Values} to read. */
  public @Nullable Object find(
      int column, RecordView record, @Nullable Object keyRoot, @Nullable Object valueRoot) {
    SplitPart part = parts[column];
    return part == null
        ? findWhole(column, record, keyRoot, valueRoot)
        : findPart(part, column, record, keyRoot, valueRoot);
  }

  private @Nullable Object findWhole(
      int column, RecordView record, @Nullable Object keyRoot, @Nullable Object valueRoot) {
    Source source = sources[column];
    if (source == Source.KEY) {
      return requireNonNull(keys).find(keyRoot, positions[column]);
    } else if (source == Source.VALUE) {
      return requireNonNull(values).find(valueRoot, positions[column]);
    } else if (source == Source.HEADER) {
      return HeaderColumn.find(wholes[column], record);
    }
    return record.keyBytes() != null || record.key() == null
        ? record.keyBytes()
        : Serialized.of(record.key());
  }

  private @Nullable Object findPart(
      SplitPart part,
      int column,
      RecordView record,
      @Nullable Object keyRoot,
      @Nullable Object valueRoot) {
    Object root = keyRoot;
    if (record.key() instanceof Key rekeyed && wholes[column].source().followsFromKey()) {
      // A stream that was re-keyed by this column holds the part already.
      Object held = KeyFormat.column(rekeyed, columns[column].name());
      if (held != RecordFormat.MISSING) {
        return held;
      }
      root = Records.unwrap(rekeyed);
    }
    Object whole = findWhole(column, record, root, valueRoot);
    return whole == null
        ? null
        : TextBytes.value(
            columns[column],
            part.of(Values.bytes(Values.store(columns[column], DataType.STRING, whole))));
  }

  private static Column whole(Column column) {
    DataType text = column.source() == Source.SERIALIZED_KEY ? DataType.BINARY : DataType.STRING;
    return column.part() == null
        ? column
        : new Column(column.source(), column.path(), text, false, true);
  }

  private List<Column> from(Source source) {
    return Arrays.stream(wholes).filter(whole -> whole.source() == source).distinct().toList();
  }

  private @Nullable RecordPartReader reader(
      Source source, @Nullable Format format, @Nullable Deserializer<?> deserializer) {
    return from(source).isEmpty() ? null : new RecordPartReader(from(source), format, deserializer);
  }
}
