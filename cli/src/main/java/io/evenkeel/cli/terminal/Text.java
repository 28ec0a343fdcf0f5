package io.evenkeel.cli.terminal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Text and figures as a terminal should show them, the same in every locale. */
public final class Text {
  private static final Pattern STYLE = Pattern.compile("\033\\[\\d+m");
  private static final List<String> BYTE_UNITS = List.of("kB", "MB", "GB", "TB", "PB", "EB");

  private Text() {}

  /**
   * Spells out every character that a terminal would obey or hide: escape codes, line breaks and
   * marks that reverse the direction of writing. An escape becomes {@code \x1b}.
   */
  public static String safe(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    text.codePoints().forEach(c -> shown.append(isHidden(c) ? spelt(c) : Character.toString(c)));
    return shown.toString();
  }

  /** Cuts the middle out of unstyled text that has more than this many characters. */
  public static String shorten(String text, int limit) {
    if (text.codePointCount(0, text.length()) <= limit) {
      return text;
    }
    int head = text.offsetByCodePoints(0, limit / 2);
    int tail = text.offsetByCodePoints(text.length(), -((limit - 1) / 2));
    return text.substring(0, head) + "…" + text.substring(tail);
  }

  /** Breaks a paragraph at spaces into lines of at most this width, where its words allow. */
  public static List<String> wrap(String paragraph, int width) {
    List<String> lines = new ArrayList<>();
    int start = 0;
    while (paragraph.length() - start > width) {
      int space = paragraph.lastIndexOf(' ', start + width);
      space = space > start ? space : paragraph.indexOf(' ', start + width);
      if (space < 0) {
        break;
      }
      lines.add(paragraph.substring(start, space));
      start = space + 1;
    }
    lines.add(paragraph.substring(start));
    return lines;
  }

  /** A count, such as {@code 3,000,000}. */
  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** A count with a noun whose plural takes an s, such as {@code 1 key} or {@code 1,200 keys}. */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** A size, such as {@code 12.3 MB}. */
  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    int unit = 0;
    double size = bytes / 1000.0;
    for (; size >= 999.95; size /= 1000) {
      unit++;
    }
    return String.format(Locale.ROOT, "%.1f %s", size, BYTE_UNITS.get(unit));
  }

  /** A share of 1, such as {@code 5.5%}. Only none is shown as 0.0% and only all as 100.0%. */
  public static String percent(double share) {
    if (share > 0 && share < 0.0005) {
      return "<0.1%";
    }
    if (share < 1 && share >= 0.9995) {
      return ">99.9%";
    }
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  /** A moment in UTC, to the second, such as {@code 2027-01-31T08:00:00Z}. */
  public static String time(Instant moment) {
    return moment.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** A ratio such as a skew, to two places. */
  public static String ratio(double ratio) {
    return String.format(Locale.ROOT, "%.2f", ratio);
  }

  /** The columns that text takes: two for an East Asian letter or an emoji, none for a style. */
  static int width(String text) {
    return STYLE.matcher(text).replaceAll("").codePoints().map(Text::width).sum();
  }

  private static int width(int c) {
    if (Character.getType(c) == Character.NON_SPACING_MARK) {
      return 0;
    }
    boolean wide =
        (c >= 0x2E80 && c <= 0xA4CF)
            || (c >= 0xAC00 && c <= 0xD7A3)
            || (c >= 0xFF01 && c <= 0xFF60)
            || (c >= 0x1F300 && c <= 0x1FAFF)
            || Character.isIdeographic(c);
    return wide ? 2 : 1;
  }

  private static boolean isHidden(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  private static String spelt(int c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> String.format(c < 0x100 ? "\\x%02x" : "\\u{%x}", c);
    };
  }
}
