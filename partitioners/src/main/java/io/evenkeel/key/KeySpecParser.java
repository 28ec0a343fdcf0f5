package io.evenkeel.key;

import static java.util.Map.entry;

import io.evenkeel.key.Column.Source;
import io.evenkeel.key.internals.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Recursive descent over {@code name [type] [asc|desc] [nulls first|last], ...}. */
final class KeySpecParser {
  static final String WHOLE_KEY = "*";
  static final String SERIALIZED_KEY = "@bytes";

  private static final int MAX_LENGTH = 65_536;
  private static final int MAX_NESTING = 32;
  private static final Set<String> ORDER_WORDS = Set.of("asc", "desc", "nulls");
  private static final Map<String, DataType> SIMPLE_TYPES =
      Map.ofEntries(
          entry("boolean", DataType.BOOLEAN),
          entry("tinyint", DataType.TINYINT),
          entry("byte", DataType.TINYINT),
          entry("smallint", DataType.SMALLINT),
          entry("short", DataType.SMALLINT),
          entry("int", DataType.INT),
          entry("integer", DataType.INT),
          entry("bigint", DataType.BIGINT),
          entry("long", DataType.BIGINT),
          entry("float", DataType.FLOAT),
          entry("real", DataType.FLOAT),
          entry("double", DataType.DOUBLE),
          entry("date", DataType.DATE),
          entry("time", DataType.TIME),
          entry("timestamp", DataType.TIMESTAMP),
          entry("timestamp_ltz", DataType.TIMESTAMP),
          entry("timestamp_ntz", DataType.TIMESTAMP_NTZ),
          entry("string", DataType.STRING),
          entry("binary", DataType.BINARY),
          entry("uuid", DataType.UUID));

  private final String text;
  private int at;

  KeySpecParser(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new KeyException(
          "The key spec has %d characters; the limit is %d.".formatted(text.length(), MAX_LENGTH));
    }
    this.text = text;
  }

  /** The name, in backticks if it needs them. */
  static String quote(String name) {
    boolean plain = !name.isEmpty() && name.chars().allMatch(KeySpecParser::isNamePart);
    return plain ? name : '`' + name.replace("`", "``") + '`';
  }

  List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    do {
      columns.add(column());
    } while (take(","));
    if (at < text.length()) {
      throw expected("a comma or the end (put odd names in backticks)");
    }
    return columns;
  }

  private Column column() {
    Source source = Source.KEY;
    List<String> path = new ArrayList<>();
    DataType type = null;
    if (take(SERIALIZED_KEY)) {
      source = Source.SERIALIZED_KEY;
      type = DataType.BINARY;
    } else {
      if (!take(WHOLE_KEY)) {
        boolean valueWord = peekWord().equals("value");
        do {
          path.add(name());
        } while (take("."));
        if (valueWord && path.size() > 1) {
          source = Source.VALUE;
          path.remove(0);
        }
      }
      if (take(":") || !(peekWord().isEmpty() || ORDER_WORDS.contains(peekWord()))) {
        type = type(0);
      }
    }
    boolean descending = !takeWord("asc") && takeWord("desc");
    return new Column(source, path, type, descending, takeWord("nulls") ? first() : !descending);
  }

  private boolean first() {
    boolean first = takeWord("first");
    if (!first && !takeWord("last")) {
      throw expected("first or last");
    }
    return first;
  }

  private DataType type(int nesting) {
    if (nesting > MAX_NESTING) {
      throw expected("types nested at most " + MAX_NESTING + " deep");
    }
    if (takeWord("decimal") || takeWord("dec") || takeWord("numeric")) {
      return decimal();
    }
    if (takeWord("array")) {
      require("<");
      DataType element = type(nesting + 1);
      require(">");
      return DataType.array(element);
    }
    if (takeWord("struct")) {
      return struct(nesting);
    }
    String word = peekWord();
    DataType type = SIMPLE_TYPES.get(word);
    if (type == null) {
      throw expected(
          "a type (string, int, bigint, double, binary, boolean, tinyint, smallint, float,"
              + " decimal(p,s), date, time, timestamp, timestamp_ntz, uuid, struct<>, array<>)");
    }
    takeWord(word);
    return type;
  }

  private DataType decimal() {
    if (!take("(")) {
      return DataType.decimal(10, 0);
    }
    int precision = number();
    int scale = take(",") ? number() : 0;
    require(")");
    return DataType.decimal(precision, scale);
  }

  private DataType struct(int nesting) {
    require("<");
    List<DataType.Field> fields = new ArrayList<>();
    if (!take(">")) {
      do {
        String name = name();
        take(":");
        fields.add(new DataType.Field(name, type(nesting + 1)));
      } while (take(","));
      require(">");
    }
    return DataType.struct(fields);
  }

  private int number() {
    String word = peekWord();
    if (!word.matches("[0-9]{1,9}")) {
      throw expected("a number");
    }
    takeWord(word);
    return Integer.parseInt(word);
  }

  private String name() {
    if (!take("`")) {
      int end = wordEnd();
      if (end == at) {
        throw expected("a column name");
      }
      String name = text.substring(at, end);
      at = end;
      return name;
    }
    StringBuilder name = new StringBuilder();
    while (true) {
      int close = text.indexOf('`', at);
      if (close < 0) {
        at = text.length();
        throw expected("a closing backtick");
      }
      name.append(text, at, close);
      at = close + 1;
      if (!text.startsWith("`", at)) {
        return name.toString();
      }
      name.append('`');
      at++;
    }
  }

  private String peekWord() {
    int end = wordEnd();
    return text.substring(at, end).toLowerCase(Locale.ROOT);
  }

  private boolean takeWord(String word) {
    boolean found = peekWord().equals(word);
    if (found) {
      at = wordEnd();
    }
    return found;
  }

  private int wordEnd() {
    skipSpace();
    int end = at;
    while (end < text.length() && isNamePart(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private boolean take(String symbol) {
    skipSpace();
    boolean found = text.startsWith(symbol, at);
    if (found) {
      at += symbol.length();
    }
    return found;
  }

  private void require(String symbol) {
    if (!take(symbol)) {
      throw expected("'" + symbol + "'");
    }
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private static boolean isNamePart(int c) {
    return c == '_' || Character.isLetterOrDigit(c);
  }

  private KeyException expected(String what) {
    int end = Math.min(Math.max(wordEnd(), at + 1), text.length());
    String found = at == end ? "the end" : "'" + Values.clip(text.substring(at, end), 60) + "'";
    return new KeyException(
        "Cannot read the key spec \"%s\": expected %s at character %d, but found %s."
            .formatted(Values.clip(text, 400), what, at + 1, found));
  }
}
