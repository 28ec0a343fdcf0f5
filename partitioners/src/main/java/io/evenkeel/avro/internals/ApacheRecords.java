package io.evenkeel.avro.internals;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.RecordFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Reads the fields of Avro records. All that a schema decides is worked out once for each. */
final class ApacheRecords implements RecordFormat {
  /** Bounds the memory of an application that parses its schema anew for each record. */
  private static final int MAX_SCHEMAS = 1024;

  private record Slot(Schema schema, Schema.Field field, ApacheValues.Mapping mapping)
      implements Accessor {
    @Override
    @SuppressWarnings("ReferenceEquality") // An equal schema has slots of its own.
    public @Nullable Object read(Object record) {
      IndexedRecord fields = (IndexedRecord) record;
      return fields.getSchema() == schema
          ? map(mapping, fields.get(field.pos()), field.name())
          : MISSING;
    }
  }

  private record Layout(
      @Nullable DataType type,
      ApacheValues.Mapping whole,
      List<String> names,
      Map<String, Slot> fields) {}

  /** By identity, since comparing schemas is slow. Replaced, never changed. */
  private volatile IdentityHashMap<Schema, Layout> layouts = new IdentityHashMap<>();

  @Override
  public @Nullable Object unwrap(Object object) {
    if (object instanceof IndexedRecord) {
      return object;
    }
    return object instanceof GenericContainer container
        ? map(layout(container.getSchema()).whole(), object, container.getSchema().getName())
        : object.toString();
  }

  @Override
  public List<String> fieldNames(Object record) {
    return layoutOf(record).names();
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    Slot slot = layoutOf(record).fields().get(name);
    return slot == null ? MISSING : slot.read(record);
  }

  @Override
  public @Nullable Accessor accessor(Object record, String name) {
    return layoutOf(record).fields().get(name);
  }

  @Override
  public @Nullable DataType typeOf(Object record) {
    return layoutOf(record).type();
  }

  private static @Nullable Object map(
      ApacheValues.Mapping mapping, @Nullable Object datum, String name) {
    try {
      return mapping.readNullable(datum);
    } catch (RuntimeException e) {
      throw new KeyException("Cannot read " + name + " from Avro: " + e.getMessage(), e);
    }
  }

  private Layout layoutOf(Object record) {
    return layout(((IndexedRecord) record).getSchema());
  }

  private Layout layout(Schema schema) {
    Layout layout = layouts.get(schema);
    return layout != null ? layout : add(schema);
  }

  /** Of two threads that add at once one may lose its entry, and adds it again later. */
  private Layout add(Schema schema) {
    ApacheTypes types = new ApacheTypes();
    Map<String, Slot> fields = new LinkedHashMap<>();
    if (schema.getType() == Schema.Type.RECORD) {
      for (Schema.Field field : schema.getFields()) {
        fields.put(field.name(), new Slot(schema, field, ApacheValues.of(field.schema(), types)));
      }
    }
    Layout layout =
        new Layout(
            types.of(schema), ApacheValues.of(schema, types), List.copyOf(fields.keySet()), fields);
    IdentityHashMap<Schema, Layout> more =
        layouts.size() < MAX_SCHEMAS ? new IdentityHashMap<>(layouts) : new IdentityHashMap<>();
    more.put(schema, layout);
    layouts = more;
    return layout;
  }
}
