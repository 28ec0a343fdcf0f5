package io.evenkeel.cli.source;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column's numbers as spreadsheets and data frames write them. It never guesses whether
 * 1.234 is more than a thousand: it is told, or has seen a number of the column that leaves no
 * doubt.
 */
final class Numbers {
  private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern WITH_POINT = spelling("\\.", ",");
  private static final Pattern WITH_COMMA = spelling(",", ".");

  /** Spreadsheets cut longer numbers down to a few digits and an exponent. */
  private static final int DIGITS_KEPT = 11;

  private @Nullable DecimalMark mark;
  private long firstLineWithPoint;

  Numbers(@Nullable DecimalMark mark) {
    this.mark = mark;
  }

  /** Learns the decimal mark, if this text shows it and nothing has before. */
  void learnFrom(String text) {
    if (mark == null) {
      boolean point = WITH_POINT.matcher(text).matches();
      if (point != WITH_COMMA.matcher(text).matches()) {
        mark = point ? DecimalMark.POINT : DecimalMark.COMMA;
      }
    }
  }

  /** Notes a cell that was read elsewhere, with any point in it taken for the decimal mark. */
  void wasRead(@Nullable String text, long line) {
    if (firstLineWithPoint == 0 && text != null && text.indexOf('.') >= 0) {
      firstLineWithPoint = line;
    }
  }

  boolean hasDecimalComma() {
    return mark == DecimalMark.COMMA;
  }

  /** The plain digits of a whole number, which may be written as {@code 12.0} or {@code 1.2E1}. */
  String whole(String text) {
    BigDecimal number = parse(text);
    if (number.scale() < 0 && number.precision() - number.scale() > DIGITS_KEPT) {
      throw new BadInputException(
          "has lost its last digits to an exponent; export the column as text");
    }
    if (number.stripTrailingZeros().scale() > 0) {
      throw new BadInputException("is not a whole number");
    }
    return number.toBigInteger().toString();
  }

  /** A number with a point for its decimal mark and nothing between its thousands. */
  String fractional(String text) {
    // With no digit it may be NaN or an infinity.
    return text.chars().anyMatch(Character::isDigit) ? parse(text).toString() : text;
  }

  private BigDecimal parse(String text) {
    String number = text.strip().replace('−', '-');
    learnFrom(number);
    if (firstLineWithPoint > 0 && hasDecimalComma()) {
      throw new BadInputException(
          "has a decimal comma, but line %d was read with a decimal point; add --decimal-mark"
              .formatted(firstLineWithPoint));
    }
    boolean isLikeEarlier = firstLineWithPoint > 0 && number.contains(".");
    if (mark == null && !isLikeEarlier && AMBIGUOUS.matcher(number).matches()) {
      throw new BadInputException(
          "could have a thousands separator or decimals; add --decimal-mark point or comma");
    }
    boolean comma = hasDecimalComma();
    if (!(comma ? WITH_COMMA : WITH_POINT).matcher(number).matches()) {
      throw new BadInputException(
          "is not a number such as -1234 or " + (comma ? "1234,5" : "1234.5"));
    }
    return new BigDecimal(number.replaceAll(comma ? "[.\\h]" : "[,\\h]", "").replace(',', '.'));
  }

  private static Pattern spelling(String mark, String thousands) {
    return Pattern.compile(
        "[-+]?((\\d+|[1-9]\\d{0,2}([%2$s\\h]\\d{3})+)(%1$s\\d*)?|%1$s\\d+)([eE][-+]?\\d{1,3})?"
            .formatted(mark, thousands));
  }
}
