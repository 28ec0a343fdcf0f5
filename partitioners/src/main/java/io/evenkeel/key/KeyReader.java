package io.evenkeel.key;

import io.evenkeel.key.Column.Source;
import io.evenkeel.key.internals.Serialized;
import io.evenkeel.key.internals.Values;
import org.jspecify.annotations.Nullable;

/**
 * Reads a spec's columns from records. Equal values give equal keys, whether they come as Java
 * objects, maps, Avro records, JSON or serialized bytes. Thread-safe if the deserializers are.
 *
 * <p>Where the record key or value is null, so are the columns that it would hold.
 */
public final class KeyReader {
  private final KeySpec spec;
  private final Column[] columns;
  private final @Nullable DataType[] declared;
  private final boolean typed;
  private final Side keySide;
  private final Side valueSide;

  private KeyReader(KeySpec spec, Decoding decoding) {
    this.spec = spec;
    this.columns = spec.columns().toArray(Column[]::new);
    this.declared = new DataType[columns.length];
    for (int i = 0; i < columns.length; i++) {
      declared[i] = columns[i].type();
    }
    this.typed = spec.isTyped();
    this.keySide = new Side(spec, Source.KEY, decoding.keyDeserializer());
    this.valueSide = new Side(spec, Source.VALUE, decoding.valueDeserializer());
  }

  /** A reader of this spec's columns. */
  public static KeyReader of(KeySpec spec, Decoding decoding) {
    return new KeyReader(spec, decoding);
  }

  /**
   * Reads one record. Give the key and the value as objects, as bytes, or both ways.
   *
   * @throws KeyException naming the column, the type expected and what was found; or if a
   *     deserializer rejects the bytes
   * @throws org.apache.kafka.common.errors.ApiException if a deserializer cannot reach its schema
   *     registry or is turned away, which is no fault of the record
   */
  public Key read(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    Object keyRoot = keySide.root(topic, key, keyBytes);
    Object valueRoot = valueSide.root(topic, value, valueBytes);
    @Nullable DataType[] types = typed ? declared : declared.clone();
    @Nullable Object[] values = new Object[columns.length];
    @Nullable Object[] originals = typed ? null : new Object[columns.length];
    int ofKey = 0;
    int ofValue = 0;
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      Object found =
          switch (column.source()) {
            case SERIALIZED_KEY -> keyBytes != null || key == null ? keyBytes : Serialized.of(key);
            case KEY -> keySide.find(keyRoot, ofKey++);
            case VALUE -> valueSide.find(valueRoot, ofValue++);
          };
      if (found != null) {
        DataType type = Values.typeOf(column, found);
        values[i] = Values.store(column, type, found);
        if (originals != null) {
          types[i] = type;
          originals[i] = found;
        }
      }
    }
    return new Key(
        spec, types, values, originals, key == null && keyBytes == null && valueSide.isUnused());
  }
}
