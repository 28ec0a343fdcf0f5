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

  static final String SPLIT_PART = "split_part";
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
    int start = at;
    Column named;
    if (takeWord(SPLIT_PART) && take("(")) {
      named = splitPart();
    } else {
      at = start;
      named = reference();
    }
    DataType type = named.type();
    if (type == null
        && (take(":") || !(peekWord().isEmpty() || ORDER_WORDS.contains(peekWord())))) {
      type = type(0);
    }
    boolean descending = !takeWord("asc") && takeWord("desc");
    return new Column(
        named.source(),
        named.path(),
        type,
        descending,
        takeWord("nulls") ? first() : !descending,
        named.part());
  }

  private Column reference() {
    if (take(SERIALIZED_KEY)) {
      return new Column(Source.SERIALIZED_KEY, List.of(), DataType.BINARY, false, true);
    }
    Source source = Source.KEY;
    List<String> path = new ArrayList<>();
    if (!take(WHOLE_KEY)) {
      String word = peekWord();
      do {
        path.add(word.equals("header") && !path.isEmpty() ? headerName() : name());
      } while (take("."));
      if (path.size() > 1 && (word.equals("value") || word.equals("header"))) {
        source = word.equals("value") ? Source.VALUE : Source.HEADER;
        path.remove(0);
      }
    }
    return new Column(
        source,
        source == Source.HEADER ? List.of(String.join(".", path)) : path,
        null,
        false,
        true);
  }

  /** Headers have no fields, and often have hyphens. */
  private String headerName() {
    StringBuilder name = new StringBuilder(name());
    while (text.startsWith("-", at)) {
      at++;
      name.append('-').append(name());
    }
    return name.toString();
  }

  private Column splitPart() {
    Column whole = reference();
    require(",");
    require("'");
    String delimiter = quoted("'", "quote");
    require(",");
    int number = take("-") ? -number() : number();
    require(")");
    return new Column(
        whole.source(), whole.path(), null, false, true, new Column.Part(delimiter, number));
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
              + " decimal(p,s), date, time, timestamp, timestamp_ntz, uuid, struct<>, array<>), or backticks around a name with a space (`Shop Name`)");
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
    return quoted("`", "backtick");
  }

  /** The text up to the closing mark. A mark that is doubled stands for itself. */
  private String quoted(String mark, String markName) {
    StringBuilder quoted = new StringBuilder();
    while (true) {
      int close = text.indexOf(mark, at);
      if (close < 0) {
        at = text.length();
        throw expected("a closing " + markName);
      }
      quoted.append(text, at, close);
      at = close + 1;
      if (!text.startsWith(mark, at)) {
        return quoted.toString();
      }
      quoted.append(mark);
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
