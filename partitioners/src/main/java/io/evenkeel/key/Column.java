package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link KeySpec}.
 *
 * @param path the field names that lead to the column; empty for the whole key
 * @param type null where each record's own class or schema gives it
 */
public record Column(
    Source source,
    List<String> path,
    @Nullable DataType type,
    boolean descending,
    boolean nullsFirst) {

  /** The part of a record that holds a column. */
  public enum Source {
    KEY,
    VALUE,
    /** The key's bytes as the serializer wrote them, whatever they mean. */
    SERIALIZED_KEY;

    /** Whether all records with one record key, tombstones too, agree in such a column. */
    public boolean followsFromKey() {
      return switch (this) {
        case KEY, SERIALIZED_KEY -> true;
        case VALUE -> false;
      };
    }
  }

  public Column {
    path = List.copyOf(path);
    if (source == Source.VALUE && path.isEmpty()) {
      throw new KeyException("A column of the record value names a field, as value.id does.");
    }
    if (source == Source.SERIALIZED_KEY && !(path.isEmpty() && DataType.BINARY.equals(type))) {
      throw new KeyException("The serialized key is binary and has no fields.");
    }
  }

  /** This column with the given type. */
  public Column withType(DataType type) {
    return new Column(source, path, type, descending, nullsFirst);
  }

  /** The column's name as a key spec spells it. */
  public String name() {
    String fields = path.stream().map(KeySpecParser::quote).collect(joining("."));
    return switch (source) {
      case SERIALIZED_KEY -> KeySpecParser.SERIALIZED_KEY;
      case VALUE -> "value." + fields;
      case KEY -> {
        if (path.size() > 1 && path.get(0).equalsIgnoreCase("value")) {
          yield '`' + path.get(0) + '`' + fields.substring(path.get(0).length());
        }
        yield path.isEmpty() ? KeySpecParser.WHOLE_KEY : fields;
      }
    };
  }

  /** The column as a key spec spells it, without what is the default. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(name());
    if (type != null && source != Source.SERIALIZED_KEY) {
      text.append(' ').append(type);
    }
    if (descending) {
      text.append(" desc");
    }
    if (nullsFirst == descending) {
      text.append(nullsFirst ? " nulls first" : " nulls last");
    }
    return text.toString();
  }
}
