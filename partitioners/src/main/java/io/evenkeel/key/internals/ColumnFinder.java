package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Finds a spec's columns in a record, as whatever carries them. Take the two roots once for each
 * record, then ask for the columns.
 */
public final class ColumnFinder {
  private final Source[] sources;
  private final int[] positionsInSide;
  private final RecordPartReader keySide;
  private final RecordPartReader valueSide;

  public ColumnFinder(KeySpec spec, Decoding decoding) {
    sources = spec.columns().stream().map(Column::source).toArray(Source[]::new);
    positionsInSide = new int[sources.length];
    int ofKey = 0;
    int ofValue = 0;
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] != Source.SERIALIZED_KEY) {
        positionsInSide[i] = sources[i] == Source.KEY ? ofKey++ : ofValue++;
      }
    }
    keySide = new RecordPartReader(spec, Source.KEY, decoding.keyDeserializer());
    valueSide = new RecordPartReader(spec, Source.VALUE, decoding.valueDeserializer());
  }

  public @Nullable Object keyRoot(String topic, @Nullable Object key, byte @Nullable [] bytes) {
    return keySide.root(topic, key, bytes);
  }

  public @Nullable Object valueRoot(String topic, @Nullable Object value, byte @Nullable [] bytes) {
    return valueSide.root(topic, value, bytes);
  }

  /** One column's value, for {@link Values} to read. */
  public @Nullable Object find(
      int column,
      @Nullable Object keyRoot,
      @Nullable Object valueRoot,
      @Nullable Object key,
      byte @Nullable [] keyBytes) {
    if (sources[column] == Source.SERIALIZED_KEY) {
      return keyBytes != null || key == null ? keyBytes : Serialized.of(key);
    }
    return sources[column] == Source.KEY
        ? keySide.find(keyRoot, positionsInSide[column])
        : valueSide.find(valueRoot, positionsInSide[column]);
  }
}
