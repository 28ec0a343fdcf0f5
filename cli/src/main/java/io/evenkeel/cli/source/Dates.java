package io.evenkeel.cli.source;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column's dates as people and spreadsheets spell them. It never guesses whether the day
 * or the month comes first: it is told, or has seen a date of the column that leaves no doubt.
 */
final class Dates {
  private static final Pattern DATE_AND_TIME =
      Pattern.compile(
          "(?<a>\\d{1,4}|\\p{Alpha}{3,9})(?<separator>[-/. ]) ?(?<b>\\d{1,2}|\\p{Alpha}{3,9})"
              + "[-/., ] ?(?<c>\\d{1,4})"
              + "(?:(?:T|,? +)(?<hour>\\d{1,2}):(?<minute>\\d\\d)"
              + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "(?:\\h?(?<half>[AaPp])[Mm])?"
              + " ?(?:Z|UTC|GMT|(?<offset>[-+]\\d\\d(?::?\\d\\d)?))?)?");

  private @Nullable DateOrder order;

  Dates(@Nullable DateOrder order) {
    this.order = order;
  }

  /** Learns the order of day and month, if this text shows it and nothing has before. */
  void learnFrom(String text) {
    Matcher parts = DATE_AND_TIME.matcher(text.strip());
    if (order == null && parts.matches() && startsWithDayAndMonth(parts)) {
      if (number(parts, "a") > 12 || parts.group("separator").equals(".")) {
        order = DateOrder.DAY_FIRST;
      } else if (number(parts, "b") > 12) {
        order = DateOrder.MONTH_FIRST;
      }
    }
  }

  /** The moment that the text names: midnight if it has no time, in UTC if it has no offset. */
  OffsetDateTime parse(String text) {
    learnFrom(text);
    Matcher parts = DATE_AND_TIME.matcher(text.strip());
    if (!parts.matches() || (parts.group("a").length() != 4 && parts.group("c").length() != 4)) {
      throw new BadInputException(
          "is not a date with a four-digit year; write it as 2024-01-31 or 2024-01-31T23:59:00");
    }
    try {
      String offset = parts.group("offset");
      return OffsetDateTime.of(
          date(parts), time(parts), offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException e) {
      boolean byOrder = order != null && startsWithDayAndMonth(parts);
      String how = order == DateOrder.DAY_FIRST ? "day" : "month";
      throw new BadInputException(
          "is no real date or time" + (byOrder ? " with the " + how + " first" : ""), e);
    }
  }

  private LocalDate date(Matcher parts) {
    if (isName(parts.group("a"))) {
      return LocalDate.of(year(parts), month(parts.group("a")), number(parts, "b"));
    }
    if (parts.group("a").length() == 4) {
      return LocalDate.of(number(parts, "a"), month(parts.group("b")), number(parts, "c"));
    }
    if (isName(parts.group("b"))) {
      return LocalDate.of(year(parts), month(parts.group("b")), number(parts, "a"));
    }
    int first = number(parts, "a");
    int second = number(parts, "b");
    if (order == null && first != second) {
      throw new BadInputException(
          "could have its day or its month first; add --date-order day-first or month-first");
    }
    return order == DateOrder.DAY_FIRST
        ? LocalDate.of(year(parts), second, first)
        : LocalDate.of(year(parts), first, second);
  }

  private static LocalTime time(Matcher parts) {
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      if (hour > 12) {
        throw new DateTimeException("hour of a half day");
      }
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    String fraction = parts.group("fraction");
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    return LocalTime.of(hour, number(parts, "minute"), number(parts, "second"), nanos);
  }

  private static int year(Matcher parts) {
    if (parts.group("c").length() != 4) {
      throw new DateTimeException("short year");
    }
    return number(parts, "c");
  }

  private static Month month(String text) {
    if (!isName(text)) {
      return Month.of(Integer.parseInt(text));
    }
    return Arrays.stream(Month.values())
        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> new DateTimeException("month name"));
  }

  private static boolean startsWithDayAndMonth(Matcher parts) {
    return parts.group("a").length() <= 2 && parts.group("b").length() <= 2;
  }

  private static boolean isName(String part) {
    return Character.isLetter(part.charAt(0));
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    if (digits != null && isName(digits)) {
      throw new DateTimeException("name in place of a number");
    }
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
