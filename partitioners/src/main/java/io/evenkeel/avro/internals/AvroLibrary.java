package io.evenkeel.avro.internals;

import io.evenkeel.internals.registry.FrameReader.BodyReader;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.RecordFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is asked of Apache Avro, with none of its types in sight.
 *
 * <p>The {@code -all} jar must work with no Avro on the class path, and yet take and give the
 * application's own records when there is one. So it holds the {@code Apache*} classes twice: as
 * compiled, and as {@code Bundled*}, rewritten to use a relocated Avro. The first that links is
 * used.
 */
public abstract class AvroLibrary {
  private static final @Nullable AvroLibrary FOUND = link();

  /** Writes the bodies of one schema. Thread-safe. */
  public interface Writer {
    void write(Object datum, OutputStream out) throws IOException;
  }

  /** Null if there is no Avro on the class path. */
  static @Nullable AvroLibrary find() {
    return FOUND;
  }

  public static AvroLibrary require() {
    if (FOUND == null) {
      throw new ConfigException(
          "Avro is not on the class path. Add the artifact org.apache.avro:avro, or use Evenkeel's -all jar.");
    }
    return FOUND;
  }

  private static @Nullable AvroLibrary link() {
    for (String copy : List.of("Apache", "Bundled")) {
      try {
        return Class.forName(AvroLibrary.class.getPackageName() + "." + copy + "Avro")
            .asSubclass(AvroLibrary.class)
            .getDeclaredConstructor()
            .newInstance();
      } catch (ClassNotFoundException | NoClassDefFoundError absent) {
        // This copy, or the Avro that it needs, is not on the class path.
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
    return null;
  }

  /** The datum's schema, as a value with equality whose {@code toString} is the schema's JSON. */
  public abstract Object schemaOf(Object datum);

  /** The full name of a record's schema; null for any other. */
  public abstract @Nullable String nameOf(Object schema);

  /** Writes data in their own schema. */
  public abstract Writer writer(Object schema);

  /** Writes data of one schema in another, by Avro's rules of schema resolution. */
  public abstract Writer writer(Object schema, RegisteredSchema target);

  public abstract BodyReader reader(RegisteredSchema schema, SerdeSettings settings);

  /** Reads just enough for these columns, in a form that only a key reader need understand. */
  public abstract BodyReader reader(RegisteredSchema schema, List<Column> columns);

  /** The format for objects of this class, if it is one of Avro's. */
  abstract Optional<RecordFormat> formatOf(Class<?> type);
}
