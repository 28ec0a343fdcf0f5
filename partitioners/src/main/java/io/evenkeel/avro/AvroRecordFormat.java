package io.evenkeel.avro;

import io.evenkeel.key.DataType;
import io.evenkeel.key.RecordFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets key specs read Avro's generic and generated records, with the types that Spark's {@code
 * from_avro} gives them. It is found as a service, so there is no need to name it. With no Avro on
 * the class path it handles nothing.
 */
public final class AvroRecordFormat implements RecordFormat {
  /** For {@link java.util.ServiceLoader}. */
  public AvroRecordFormat() {}

  @Override
  public boolean handles(Class<?> type) {
    // Those who send only the JDK's types should not wait for Avro to load.
    return type.getClassLoader() != null && Linked.FORMAT != null && Linked.FORMAT.handles(type);
  }

  @Override
  public @Nullable Object unwrap(Object object) {
    return format().unwrap(object);
  }

  @Override
  public List<String> fieldNames(Object record) {
    return format().fieldNames(record);
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    return format().field(record, name);
  }

  @Override
  public @Nullable Accessor accessor(Object record, String name) {
    return format().accessor(record, name);
  }

  @Override
  public @Nullable DataType typeOf(Object record) {
    return format().typeOf(record);
  }

  private static RecordFormat format() {
    return Objects.requireNonNull(Linked.FORMAT);
  }

  private static final class Linked {
    static final @Nullable RecordFormat FORMAT = link();

    private static @Nullable RecordFormat link() {
      AvroLibrary library = AvroLibrary.find();
      return library == null ? null : library.records();
    }
  }
}
