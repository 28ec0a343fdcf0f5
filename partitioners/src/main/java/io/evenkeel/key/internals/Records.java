package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Format;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Reaches into anything that has named fields. */
public final class Records {
  private static final List<FormatProvider> PROVIDERS =
      ServiceLoader.load(FormatProvider.class, FormatProvider.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private static final ClassValue<Optional<RecordFormat>> FORMATS =
      new ClassValue<>() {
        @Override
        protected Optional<RecordFormat> computeValue(Class<?> type) {
          return PROVIDERS.stream()
              .flatMap(provider -> provider.formatOf(type).stream())
              .findFirst()
              .or(() -> builtIn(type));
        }
      };

  private Records() {}

  /** The value inside any wrappers, such as a window or Avro's text. */
  public static @Nullable Object unwrap(@Nullable Object object) {
    if (object == null
        || object instanceof String
        || object instanceof byte[]
        || object instanceof Number
        || object instanceof Instant
        || object instanceof TypedValue
        || object instanceof Logical
        || object instanceof Unset) {
      return object;
    } else if (object instanceof Optional<?> optional) {
      return unwrap(optional.orElse(null));
    }
    RecordFormat format = formatOf(object);
    Object inner = format == null ? object : format.unwrap(object);
    return inner == object ? object : unwrap(inner);
  }

  /** Whether this unwrapped object has named fields. */
  public static boolean hasFields(Object object) {
    return formatOf(object) != null;
  }

  /** The unwrapped value at the end of the column's path, of which some steps are behind. */
  static @Nullable Object follow(@Nullable Object root, Column column, int taken) {
    if (root instanceof Key && taken == 0 && !column.path().isEmpty()) {
      return field(root, KeyFormat.nameOf(column), column);
    }
    Object at = root;
    List<String> path = column.path();
    for (int i = taken; i < path.size() && at != null; i++) {
      at = field(at, path.get(i), column);
    }
    return at;
  }

  static @Nullable RecordFormat formatOf(Object object) {
    return FORMATS.get(object.getClass()).orElse(null);
  }

  static @Nullable Object field(Object record, String name, Column column) {
    if (record instanceof TypedValue typed && typed.type().kind() == DataType.Kind.STRUCT) {
      return field(typed.value(), name, column);
    } else if (record instanceof Logical logical) {
      return field(logical.stored(), name, column);
    } else if (record instanceof Unset unset) {
      Object field = field(unset.fallback(), name, column);
      return field == null || field instanceof Unset ? field : new Unset(field);
    }
    RecordFormat format = formatOf(record);
    if (format == null) {
      throw new KeyException(
          "Column %s expects a record with the field %s, but found %s. Change the key spec."
              .formatted(column.name(), name, Values.describe(record)));
    }
    return field(format, record, name, column);
  }

  static @Nullable Object field(RecordFormat format, Object record, String name, Column column) {
    Object value = format.field(record, name);
    if (value == RecordFormat.MISSING) {
      List<String> names = format.fieldNames(record);
      String spelt = match(names, name);
      if (spelt == null && !(record instanceof Json.Members)) {
        throw new KeyException(
            "Column %s is not in the record: %s has the fields %s. Change the key spec."
                .formatted(column.name(), Values.describe(record), list(names)));
      }
      value = spelt == null ? null : format.field(record, spelt);
    }
    return unwrap(value);
  }

  /** The name itself, or else the only one that differs from it in case, as Spark resolves it. */
  public static @Nullable String match(Collection<String> names, String name) {
    if (names.contains(name)) {
      return name;
    }
    List<String> alike = names.stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1 ? alike.get(0) : null;
  }

  /** For each column, the field of these that its path starts with; empty if any has none. */
  public static Optional<List<String>> firstFields(List<String> names, List<Column> columns) {
    List<String> found =
        columns.stream()
            .filter(column -> !column.path().isEmpty())
            .flatMap(column -> Stream.ofNullable(match(names, column.path().get(0))))
            .toList();
    return found.size() == columns.size() ? Optional.of(found) : Optional.empty();
  }

  static Optional<Deserializer<?>> deserializerOf(Format.Encoding encoding) {
    return PROVIDERS.stream()
        .flatMap(provider -> provider.deserializerOf(encoding).stream())
        .findFirst();
  }

  /** Field names for an error message; in a map or in JSON they are a user's data. */
  static String list(Collection<String> names) {
    return Values.clip(names.toString(), 400);
  }

  private static Optional<RecordFormat> builtIn(Class<?> type) {
    if (type == Json.Members.class || Map.class.isAssignableFrom(type)) {
      return Optional.of(new MapFormat());
    } else if (JsonNodeFormat.covers(type)) {
      return Optional.of(new JsonNodeFormat());
    }
    return type == StoredKey.class ? Optional.of(new KeyFormat()) : ObjectFormat.of(type);
  }

  private static final class MapFormat implements RecordFormat {
    @Override
    public List<String> fieldNames(Object record) {
      return map(record).keySet().stream().map(String::valueOf).toList();
    }

    @Override
    public @Nullable Object field(Object record, String name) {
      Map<?, ?> map = map(record);
      // A sorted map would compare the name with keys of another class.
      Object value = map instanceof SortedMap ? null : map.get(name);
      if (value != null) {
        return value;
      }
      // The keys may be other text than String, as in Avro's maps.
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (name.equals(String.valueOf(entry.getKey()))) {
          return entry.getValue();
        }
      }
      return MISSING;
    }

    private static Map<?, ?> map(Object record) {
      return record instanceof Json.Members object ? object.byName() : (Map<?, ?>) record;
    }
  }
}
