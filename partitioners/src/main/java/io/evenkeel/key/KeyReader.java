package io.evenkeel.key;

import io.evenkeel.key.internals.ColumnFinder;
import io.evenkeel.key.internals.StoredKey;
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
  private final boolean readsKeyOnly;
  private final ColumnFinder finder;

  private KeyReader(KeySpec spec, Decoding decoding) {
    this.spec = spec;
    this.columns = spec.columns().toArray(Column[]::new);
    this.declared = new DataType[columns.length];
    for (int i = 0; i < columns.length; i++) {
      declared[i] = columns[i].type();
    }
    this.typed = spec.isTyped();
    this.readsKeyOnly = spec.readsKeyOnly();
    this.finder = new ColumnFinder(spec, decoding);
  }

  /** A reader of this spec's columns. */
  public static KeyReader of(KeySpec spec, Decoding decoding) {
    return new KeyReader(spec, decoding);
  }

  /**
   * Reads one record.
   *
   * @throws KeyException naming the column, the type expected and what was found; or if a
   *     deserializer rejects the bytes
   * @throws org.apache.kafka.common.errors.ApiException if a deserializer cannot reach its schema
   *     registry or is turned away, which is no fault of the record
   */
  public Key read(RecordView record) {
    Object keyRoot = finder.keyRoot(record);
    Object valueRoot = finder.valueRoot(record);
    @Nullable DataType[] types = typed ? declared : declared.clone();
    @Nullable Object[] values = new Object[columns.length];
    @Nullable Object[] originals = typed ? null : new Object[columns.length];
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      Object found = finder.find(i, record, keyRoot, valueRoot);
      if (found != null) {
        DataType type = Values.typeOf(column, found);
        values[i] = Values.store(column, type, found);
        if (originals != null) {
          types[i] = type;
          originals[i] = found;
        }
      }
    }
    return new StoredKey(spec, types, values, originals, record.isKeyless() && readsKeyOnly);
  }

  /** As {@link #read(RecordView)}, for a record with no headers. */
  public Key read(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    return read(new RecordView(topic, key, keyBytes, value, valueBytes, null));
  }
}
