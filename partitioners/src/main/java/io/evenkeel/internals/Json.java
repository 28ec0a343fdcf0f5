package io.evenkeel.internals;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * JSON as a tree of {@link Members}, {@link List}, {@link String}, {@link Numeral}, {@link Boolean}
 * and null.
 */
public final class Json {
  /** A JSON object. Unlike other maps, it gives null for a field that it lacks. */
  public record Members(Map<String, @Nullable Object> byName) {
    /** An empty object, whose members keep the order in which they are added. */
    public Members() {
      this(new LinkedHashMap<>());
    }

    public Members add(String name, @Nullable Object value) {
      byName.put(name, value);
      return this;
    }
  }

  /** A JSON number, kept as written until a column's type says how to read it. */
  public record Numeral(String text) {}

  /** A JSON string in a record, kept apart from other text since it may stand for binary. */
  public record Text(String text) {}

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(200).build())
          .build();

  private Json() {}

  /**
   * The one value that the bytes hold.
   *
   * @throws IllegalArgumentException saying what is wrong and where
   */
  public static @Nullable Object parse(byte[] json) {
    return parse(json, text -> text);
  }

  /** As {@link #parse(byte[])}, for a record's key or value: each string is a {@link Text}. */
  public static @Nullable Object parseRecord(byte[] json) {
    return parse(json, Text::new);
  }

  private static @Nullable Object parse(byte[] json, Function<String, Object> strings) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      Object value = read(parser, parser.nextToken(), strings);
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "More follows the value");
      }
      return value;
    } catch (JsonProcessingException e) {
      String where =
          e.getLocation() == null ? "" : " (" + e.getLocation().offsetDescription() + ")";
      throw new IllegalArgumentException(e.getOriginalMessage() + where, e);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** Whether the bytes, but for white space around them, are enclosed in braces. */
  public static boolean isBraced(byte[] bytes) {
    int first = 0;
    while (first < bytes.length && isSpace(bytes[first])) {
      first++;
    }
    if (first == bytes.length || bytes[first] != '{') {
      return false;
    }
    int last = bytes.length - 1;
    while (isSpace(bytes[last])) {
      last--;
    }
    return bytes[last] == '}';
  }

  private static boolean isSpace(byte b) {
    return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t');
  }

  /** An object's member; null if it has none, or the tree is no object. */
  public static @Nullable Object member(@Nullable Object tree, String name) {
    return tree instanceof Members object ? object.byName().get(name) : null;
  }

  /** A member that is a string; otherwise null. */
  public static @Nullable String text(@Nullable Object tree, String name) {
    Object member = member(tree, name);
    return member instanceof Text text ? text.text() : member instanceof String text ? text : null;
  }

  /** The elements of a member that is an array; otherwise none. */
  public static List<?> elements(@Nullable Object tree, String name) {
    return member(tree, name) instanceof List<?> elements ? elements : List.of();
  }

  /** A number that is an int; null for any other tree. */
  public static @Nullable Integer integer(@Nullable Object tree) {
    try {
      return tree instanceof Numeral number ? Integer.valueOf(number.text()) : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** A tree as text on one line. It may also hold Java's numbers. */
  public static String write(@Nullable Object tree) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      write(out, tree);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  public static void write(JsonGenerator out, @Nullable Object tree) throws IOException {
    if (tree instanceof Members object) {
      out.writeStartObject();
      for (Map.Entry<String, @Nullable Object> member : object.byName().entrySet()) {
        out.writeFieldName(member.getKey());
        write(out, member.getValue());
      }
      out.writeEndObject();
    } else if (tree instanceof List<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(out, element);
      }
      out.writeEndArray();
    } else if (tree instanceof Numeral numeral) {
      out.writeNumber(numeral.text());
    } else {
      out.writeObject(tree);
    }
  }

  private static @Nullable Object read(
      JsonParser in, @Nullable JsonToken token, Function<String, Object> strings)
      throws IOException {
    if (token == null) {
      throw new JsonParseException(in, "There is no value");
    }
    return switch (token) {
      case START_OBJECT -> {
        Members members = new Members();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          members.add(name, read(in, in.nextToken(), strings));
        }
        yield members;
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        for (JsonToken next = in.nextToken(); next != JsonToken.END_ARRAY; next = in.nextToken()) {
          elements.add(read(in, next, strings));
        }
        yield elements;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(in.getText());
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> null;
      default -> strings.apply(in.getText());
    };
  }
}
