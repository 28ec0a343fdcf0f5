package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Column.Source;
import io.evenkeel.key.internals.Json;
import io.evenkeel.key.internals.Records;
import io.evenkeel.key.internals.Serialized;
import io.evenkeel.key.internals.Values;
import java.util.List;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a spec's columns from records. Equal values give equal keys, whether they come as Java
 * objects, maps, Avro records, JSON or serialized bytes. Thread-safe if the deserializers are.
 *
 * <p>Where the record key or value is null, so are the columns that it would hold.
 */
public final class KeyReader {
  private final KeySpec spec;
  private final Decoding decoding;
  private final Column[] columns;
  private final @Nullable DataType[] declared;
  private final boolean typed;
  private final List<Column> ofKey;
  private final List<Column> ofValue;

  private KeyReader(KeySpec spec, Decoding decoding) {
    this.spec = spec;
    this.decoding = decoding;
    this.columns = spec.columns().toArray(Column[]::new);
    this.declared = new DataType[columns.length];
    for (int i = 0; i < columns.length; i++) {
      declared[i] = columns[i].type();
    }
    this.typed = spec.isTyped();
    this.ofKey = spec.columns().stream().filter(c -> c.source() == Source.KEY).toList();
    this.ofValue = spec.columns().stream().filter(c -> c.source() == Source.VALUE).toList();
  }

  public static KeyReader of(KeySpec spec, Decoding decoding) {
    return new KeyReader(spec, decoding);
  }

  /**
   * Reads one record. Give the key and the value as objects, as bytes, or both ways.
   *
   * @throws KeyException naming the column, the type expected and what was found
   */
  public Key read(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    Object keyRoot = root(topic, key, keyBytes, decoding.keyDeserializer(), ofKey);
    Object valueRoot = root(topic, value, valueBytes, decoding.valueDeserializer(), ofValue);
    @Nullable DataType[] types = typed ? declared : declared.clone();
    @Nullable Object[] values = new Object[columns.length];
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      Object found =
          switch (column.source()) {
            case SERIALIZED_KEY -> keyBytes != null || key == null ? keyBytes : Serialized.of(key);
            case KEY -> isScalarMatch(column, keyRoot) ? keyRoot : Records.follow(keyRoot, column);
            case VALUE -> Records.follow(valueRoot, column);
          };
      if (found != null) {
        DataType type = Values.typeOf(column, found);
        values[i] = Values.store(column, type, found);
        if (!typed) {
          types[i] = type;
        }
      }
    }
    return new Key(spec, types, values, key == null && keyBytes == null && ofValue.isEmpty());
  }

  private boolean isScalarMatch(Column column, @Nullable Object root) {
    return root != null && isLoneKeyColumn(column) && !Records.hasFields(root);
  }

  private boolean isLoneKeyColumn(Column column) {
    return column.source() == Source.KEY && ofKey.size() == 1 && column.path().size() <= 1;
  }

  /** The object from which these columns, all of the key or all of the value, are read. */
  private @Nullable Object root(
      String topic,
      @Nullable Object object,
      byte @Nullable [] serialized,
      @Nullable Deserializer<?> deserializer,
      List<Column> wanted) {
    if (wanted.isEmpty()) {
      return null;
    }
    Object root = Records.unwrap(object);
    byte[] bytes = Serialized.bytesOf(root, object == root ? serialized : null);
    if (bytes == null) {
      return root instanceof String text ? fromText(text, wanted) : root;
    }
    if (deserializer == null) {
      return fromBytes(bytes, wanted);
    }
    Object decoded = Records.unwrap(deserializer.deserialize(topic, bytes));
    return decoded instanceof String text ? fromText(text, wanted) : decoded;
  }

  private Object fromText(String text, List<Column> wanted) {
    Object json = text.startsWith("{") ? Json.objectWithAny(text.getBytes(UTF_8), wanted) : null;
    return json != null ? json : text;
  }

  private Object fromBytes(byte[] bytes, List<Column> wanted) {
    Column first = wanted.get(0);
    DataType type = first.type();
    if (!isLoneKeyColumn(first) || (type != null && type.isNested())) {
      return Serialized.json(wanted, bytes);
    }
    // A lone column is the scalar that the bytes hold, unless they are JSON with such a field.
    Object json = Json.objectWithAny(bytes, wanted);
    return json != null ? json : Serialized.scalar(first, bytes);
  }
}
