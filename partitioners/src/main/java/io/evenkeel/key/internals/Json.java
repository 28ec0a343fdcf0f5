package io.evenkeel.key.internals;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.evenkeel.key.Column;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * JSON as a tree of {@link Members}, {@link List}, {@link String}, {@link Numeral}, {@link Boolean}
 * and null.
 */
public final class Json {
  /** A JSON object. Unlike other maps, it gives null for a field that it lacks. */
  public record Members(Map<String, @Nullable Object> byName) {}

  /** A JSON number, kept as written until a column's type says how to read it. */
  public record Numeral(String text) {}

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
    try (JsonParser parser = FACTORY.createParser(json)) {
      Object value = read(parser, parser.nextToken());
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

  /** The JSON object in these bytes if it has a field that a column starts with; else null. */
  public static @Nullable Members objectWithAny(byte[] json, List<Column> columns) {
    if (!isBraced(json)) {
      return null;
    }
    try {
      return parse(json) instanceof Members object && hasAny(object, columns) ? object : null;
    } catch (IllegalArgumentException notJson) {
      return null;
    }
  }

  /**
   * Whether the bytes start with an opening brace and end, but for white space, in a closing one.
   */
  public static boolean isBraced(byte[] bytes) {
    if (bytes.length == 0 || bytes[0] != '{') {
      return false;
    }
    int last = bytes.length - 1;
    while (Character.isWhitespace(bytes[last])) {
      last--;
    }
    return bytes[last] == '}';
  }

  static boolean hasAny(Members object, List<Column> columns) {
    for (Column column : columns) {
      if (!column.path().isEmpty()
          && Records.match(object.byName().keySet(), column.path().get(0)) != null) {
        return true;
      }
    }
    return false;
  }

  /** A tree as text on one line. It may also hold integers. */
  public static String write(@Nullable Object tree) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(text)) {
      write(out, tree);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator out, @Nullable Object tree) throws IOException {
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

  private static @Nullable Object read(JsonParser in, @Nullable JsonToken token)
      throws IOException {
    if (token == null) {
      throw new JsonParseException(in, "There is no value");
    }
    return switch (token) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
          members.put(name, read(in, in.nextToken()));
        }
        yield new Members(members);
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        for (JsonToken next = in.nextToken(); next != JsonToken.END_ARRAY; next = in.nextToken()) {
          elements.add(read(in, next));
        }
        yield elements;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Numeral(in.getText());
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> null;
      default -> in.getText();
    };
  }
}
