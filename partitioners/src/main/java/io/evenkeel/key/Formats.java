package io.evenkeel.key;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The formats of a topic's keys and values. A part with none is read as in plans of format 1: by
 * Kafka's serializers, or as JSON where the key spec names fields.
 */
public record Formats(@Nullable Format key, @Nullable Format value) {
  public static final Formats NONE = new Formats(null, null);

  public static Formats ofKey(Format key) {
    return new Formats(key, null);
  }

  public static Formats ofValue(Format value) {
    return new Formats(null, value);
  }

  /** These formats, and the other's where these state none. */
  public Formats or(Formats other) {
    return new Formats(key == null ? other.key : key, value == null ? other.value : value);
  }

  /** Only the formats of the parts that a key spec and its sub-key decode. */
  public Formats usedBy(KeySpec spec, @Nullable KeySpec subKey) {
    Predicate<Column.Source> read =
        part -> spec.reads(part) || (subKey != null && subKey.reads(part));
    return new Formats(
        read.test(Column.Source.KEY) ? key : null, read.test(Column.Source.VALUE) ? value : null);
  }

  @Override
  public String toString() {
    List<String> parts = new ArrayList<>();
    if (key != null) {
      parts.add(key + " keys");
    }
    if (value != null) {
      parts.add(value + " values");
    }
    return parts.isEmpty() ? "no stated format" : String.join(" and ", parts);
  }
}
