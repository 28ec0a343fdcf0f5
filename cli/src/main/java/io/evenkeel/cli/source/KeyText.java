package io.evenkeel.cli.source;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.StoredKey;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keys as users read and type them: one CSV row, with bytes that are not text as hex. */
public final class KeyText {
  private static final int SHOWN_CHARS = 44;

  private KeyText() {}

  /** The key that a user typed. */
  public static Key parse(KeySpec spec, String row) {
    return Key.parse(spec, CsvRow.cellsOf(row));
  }

  /** The key that a user typed, and after it the sub-key if the row goes on. */
  public static List<Key> parse(KeySpec spec, @Nullable KeySpec subKey, String row) {
    List<@Nullable String> cells = CsvRow.cellsOf(row);
    int width = spec.columns().size();
    if (subKey == null || cells.size() <= width) {
      return List.of(Key.parse(spec, cells));
    } else if (!subKey.isTyped() || subKey.equals(KeySpec.SERIALIZED_KEY)) {
      throw new BadInputException(
          "The plan's sub-key, \"%s\", cannot be told from text: it needs named columns with types."
              .formatted(subKey));
    }
    return List.of(
        Key.parse(spec, cells.subList(0, width)),
        Key.parse(subKey, cells.subList(width, cells.size())));
  }

  /** The row that {@link #parse} reads back. Not safe for a terminal or a page as it is. */
  public static String row(Key key) {
    return key.cells().stream().map(KeyText::cell).collect(joining(","));
  }

  /**
   * The row for a command that is to be copied from a terminal: in hex, if it has hidden
   * characters.
   */
  public static String typed(Key key) {
    String row = row(key);
    return Text.safe(row).equals(row)
            || !(StoredKey.value(key, 0) instanceof byte[] bytes)
            || key.size() > 1
        ? row
        : "0x" + HexFormat.of().formatHex(bytes);
  }

  /** The key for a line of a terminal: short, and with nothing that the terminal would obey. */
  public static String shown(Key key) {
    String row = row(key);
    return row.isEmpty() ? "(null)" : Text.shorten(Text.safe(row), SHOWN_CHARS);
  }

  /** A record's key as it is on the broker. */
  public static Key serialized(byte @Nullable [] key) {
    return Key.of(KeySpec.SERIALIZED_KEY, (Object) key);
  }

  /** Whether these bytes print as text. */
  public static boolean isText(byte[] key) {
    String cell = Objects.requireNonNull(serialized(key).cells().get(0));
    return !cell.startsWith("0x") || (key.length > 1 && key[0] == '0' && key[1] == 'x');
  }

  private static String cell(@Nullable String cell) {
    if (cell == null) {
      return "";
    }
    boolean plain =
        !cell.isEmpty()
            && cell.equals(cell.strip())
            && cell.chars().noneMatch(c -> ",\"\r\n".indexOf(c) >= 0);
    return plain ? cell : '"' + cell.replace("\"", "\"\"") + '"';
  }
}
