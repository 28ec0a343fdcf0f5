package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a spec's columns in a record, as whatever carries them. Take the two roots once for each
 * record, then ask for the columns.
 *
 * <p>{@code KeyReader} is the reference way to read a key. Three short cuts exist for speed alone,
 * and must give its answer: {@link ScalarReader}; the router's own test for longs and UTF-8; and
 * the range router, which searches column by column with no key made. {@code RouterTest} compares
 * all four, from objects and from bytes.
 */
public final class ColumnFinder {
  private final Source[] sources;

  /** Each column's position among those of its source. */
  private final int[] positions;

  private final RecordPartReader keys;
  private final RecordPartReader values;

  public ColumnFinder(KeySpec spec, Decoding decoding) {
    sources = spec.columns().stream().map(Column::source).toArray(Source[]::new);
    Map<Source, Integer> counts = new EnumMap<>(Source.class);
    positions =
        Arrays.stream(sources)
            .mapToInt(source -> counts.merge(source, 1, Integer::sum) - 1)
            .toArray();
    keys = new RecordPartReader(spec, Source.KEY, decoding.keyDeserializer());
    values = new RecordPartReader(spec, Source.VALUE, decoding.valueDeserializer());
  }

  public @Nullable Object keyRoot(RecordView record) {
    return keys.root(record.topic(), record.headers(), record.key(), record.keyBytes());
  }

  public @Nullable Object valueRoot(RecordView record) {
    return values.root(record.topic(), record.headers(), record.value(), record.valueBytes());
  }

  /** One column's value, for {@link Values} to read. */
  public @Nullable Object find(
      int column, RecordView record, @Nullable Object keyRoot, @Nullable Object valueRoot) {
    return switch (sources[column]) {
      case KEY -> keys.find(keyRoot, positions[column]);
      case VALUE -> values.find(valueRoot, positions[column]);
      case SERIALIZED_KEY ->
          record.keyBytes() != null || record.key() == null
              ? record.keyBytes()
              : Serialized.of(record.key());
    };
  }
}
