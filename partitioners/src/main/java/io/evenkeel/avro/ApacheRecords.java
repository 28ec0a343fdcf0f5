package io.evenkeel.avro;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.RecordFormat;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Reads the fields of Avro records. All that a schema decides is worked out once for each. */
final class ApacheRecords implements RecordFormat {
  /** Bounds the memory of an application that parses its schema anew for each record. */
  private static final int MAX_SCHEMAS = 1024;

  private record Slot(int position, ApacheValues.Mapping mapping) {}

  private record Layout(
      @Nullable DataType type, ApacheValues.Mapping whole, Map<String, Slot> fields) {}

  /** By identity, since comparing schemas is slow. Replaced, never changed. */
  private volatile IdentityHashMap<Schema, Layout> layouts = new IdentityHashMap<>();

  @Override
  public boolean handles(Class<?> type) {
    return GenericContainer.class.isAssignableFrom(type) || Utf8.class.isAssignableFrom(type);
  }

  @Override
  public @Nullable Object unwrap(Object object) {
    if (object instanceof IndexedRecord) {
      return object;
    }
    return object instanceof GenericContainer container
        ? read(layout(container).whole(), object, container.getSchema().getName())
        : object.toString();
  }

  @Override
  public List<String> fieldNames(Object record) {
    return ((IndexedRecord) record)
        .getSchema().getFields().stream().map(Schema.Field::name).toList();
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    IndexedRecord fields = (IndexedRecord) record;
    Slot slot = layout(fields).fields().get(name);
    return slot == null ? MISSING : read(slot.mapping(), fields.get(slot.position()), name);
  }

  @Override
  public @Nullable DataType typeOf(Object record) {
    return layout((IndexedRecord) record).type();
  }

  static @Nullable Object read(ApacheValues.Mapping mapping, @Nullable Object datum, String name) {
    try {
      return mapping.readNullable(datum);
    } catch (RuntimeException e) {
      throw new KeyException("Cannot read " + name + " from Avro: " + e.getMessage(), e);
    }
  }

  private Layout layout(GenericContainer container) {
    Schema schema = container.getSchema();
    Layout layout = layouts.get(schema);
    return layout != null ? layout : add(schema);
  }

  /** Of two threads that add at once one may lose its entry, and adds it again later. */
  private Layout add(Schema schema) {
    ApacheTypes types = new ApacheTypes();
    Map<String, Slot> fields = new HashMap<>();
    if (schema.getType() == Schema.Type.RECORD) {
      for (Schema.Field field : schema.getFields()) {
        fields.put(field.name(), new Slot(field.pos(), ApacheValues.of(field.schema(), types)));
      }
    }
    Layout layout = new Layout(types.of(schema), ApacheValues.of(schema, types), fields);
    IdentityHashMap<Schema, Layout> more =
        layouts.size() < MAX_SCHEMAS ? new IdentityHashMap<>(layouts) : new IdentityHashMap<>();
    more.put(schema, layout);
    layouts = more;
    return layout;
  }
}
