package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keys in a plan file: an array with one cell of text, or null, per column. Numbers are text too,
 * because many JSON readers round them. A string that is not UTF-8 is {@code {"hex": "ff"}}.
 */
public final class KeyJson {
  private KeyJson() {}

  /** The key as a {@link Json} tree. */
  public static List<@Nullable Object> tree(Key key) {
    List<@Nullable Object> cells = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      Object stored = StoredKey.value(key, i);
      cells.add(stored == null ? null : tree(Objects.requireNonNull(key.type(i)), stored));
    }
    return cells;
  }

  /** The key that a tree holds. The spec must be typed. */
  public static Key read(KeySpec spec, @Nullable Object tree) {
    if (!(tree instanceof List<?> cells) || cells.size() != spec.columns().size()) {
      throw new KeyException(
          "a key must be an array with one value for each column of \"" + spec + "\"");
    }
    @Nullable Object[] values = new Object[cells.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(Objects.requireNonNull(spec.columns().get(i).type()), cells.get(i));
    }
    return Key.of(spec, values);
  }

  static Object tree(DataType type, Object stored) {
    if (stored instanceof Object[] parts) {
      return parts(type, parts);
    } else if (type.kind() == DataType.Kind.DOUBLE || type.kind() == DataType.Kind.FLOAT) {
      return shortest(type, (Number) FixedWidth.toJava(type, (Long) stored));
    } else if (!type.equals(DataType.STRING)) {
      return Cells.format(type, stored);
    }
    byte[] bytes = Values.bytes(stored);
    return Cells.isUtf8(bytes)
        ? Cells.format(type, bytes)
        : new Json.Members().add("hex", HexFormat.of().formatHex(bytes));
  }

  /** The same digits on every JVM, which {@code Double.toString} does not give. */
  private static String shortest(DataType type, Number number) {
    double value = number.doubleValue();
    if (value == 0 || !Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal exact = new BigDecimal(value);
    for (int digits = 1; ; digits++) {
      String text = exact.round(new MathContext(digits)).toString();
      boolean single = type.kind() == DataType.Kind.FLOAT;
      if ((single ? Float.parseFloat(text) : Double.parseDouble(text)) == value) {
        return text;
      }
    }
  }

  private static Object parts(DataType type, @Nullable Object[] parts) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      Object part = parts[i];
      elements.add(part == null ? null : tree(type.typeAt(i), part));
    }
    if (type.kind() == DataType.Kind.ARRAY) {
      return elements;
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < parts.length; i++) {
      fields.put(type.fields().get(i).name(), elements.get(i));
    }
    return new Json.Members(fields);
  }

  static @Nullable Object value(DataType type, @Nullable Object tree) {
    if (tree instanceof String text) {
      return new Cells.Text(text);
    } else if (tree instanceof List<?> elements && type.kind() == DataType.Kind.ARRAY) {
      List<@Nullable Object> values = new ArrayList<>();
      elements.forEach(element -> values.add(value(type.typeAt(0), element)));
      return values;
    } else if (tree instanceof Json.Members object && type.kind() == DataType.Kind.STRUCT) {
      Map<String, @Nullable Object> values = new LinkedHashMap<>();
      for (DataType.Field field : type.fields()) {
        values.put(field.name(), value(field.type(), object.byName().get(field.name())));
      }
      return values;
    } else if (tree instanceof Json.Members object
        && object.byName().get("hex") instanceof String hex) {
      return Cells.parseHex(hex);
    }
    return tree;
  }
}
