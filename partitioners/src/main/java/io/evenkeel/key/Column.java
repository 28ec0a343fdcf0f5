package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link KeySpec}.
 *
 * @param path the field names that lead to the column; empty for the whole key
 * @param type null where each record's own class or schema gives it
 * @param part the part of that string which is the column; null for all of the value
 */
public record Column(
    Source source,
    List<String> path,
    @Nullable DataType type,
    boolean descending,
    boolean nullsFirst,
    @Nullable Part part) {

  /** The part of a record that holds a column. */
  public enum Source {
    KEY,
    VALUE,
    /** The key's bytes as the serializer wrote them, whatever they mean. */
    SERIALIZED_KEY,
    /** The last header of a name, as text. */
    HEADER;

    /** Whether all records with one record key, tombstones too, agree in such a column. */
    public boolean followsFromKey() {
      return switch (this) {
        case KEY, SERIALIZED_KEY -> true;
        case VALUE, HEADER -> false;
      };
    }
  }

  /**
   * A part of a delimited string, as in Spark SQL's {@code split_part}: part 1 of {@code acme:42}
   * by {@code :} is {@code acme}.
   *
   * @param number from 1, or from -1 at the end; a part that the string lacks is empty
   */
  public record Part(String delimiter, int number) {
    public Part {
      if (number == 0) {
        throw new KeyException(
            "split_part counts from 1, or from -1 at the end; there is no part 0.");
      }
    }
  }

  public Column {
    path = List.copyOf(path);
    if (source == Source.VALUE && path.isEmpty()) {
      throw new KeyException("A column of the record value names a field, as value.id does.");
    }
    if (source == Source.SERIALIZED_KEY
        && !(path.isEmpty() && (part != null || DataType.BINARY.equals(type)))) {
      throw new KeyException("The serialized key is binary and has no fields.");
    }
    if (source == Source.HEADER && path.size() != 1) {
      throw new KeyException("A header column has one name, as header.tenant does.");
    }
  }

  /** A column that is all of its value. */
  public Column(
      Source source,
      List<String> path,
      @Nullable DataType type,
      boolean descending,
      boolean nullsFirst) {
    this(source, path, type, descending, nullsFirst, null);
  }

  /** This column with the given type. */
  public Column withType(DataType type) {
    return new Column(source, path, type, descending, nullsFirst, part);
  }

  /** The column's name as a key spec spells it. */
  public String name() {
    return part == null
        ? wholeName()
        : "%s(%s, '%s', %d)"
            .formatted(
                KeySpecParser.SPLIT_PART,
                wholeName(),
                part.delimiter().replace("'", "''"),
                part.number());
  }

  private String wholeName() {
    String fields = path.stream().map(KeySpecParser::quote).collect(joining("."));
    return switch (source) {
      case SERIALIZED_KEY -> KeySpecParser.SERIALIZED_KEY;
      case VALUE -> "value." + fields;
      case HEADER -> "header." + fields;
      case KEY -> {
        if (path.size() > 1
            && Set.of("value", "header").contains(path.get(0).toLowerCase(Locale.ROOT))) {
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
    if (type != null && (source != Source.SERIALIZED_KEY || part != null)) {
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
