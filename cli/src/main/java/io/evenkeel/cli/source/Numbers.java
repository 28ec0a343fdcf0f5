package io.evenkeel.cli.source;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads numbers as spreadsheets and data frames write them, where that has only one meaning. */
final class Numbers {
  private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern THOUSANDS_BY_SPACE =
      Pattern.compile("[-+]?\\d{1,3}(\\h\\d{3})+([.,]\\d+)?");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+([.,]\\d*)?|\\.\\d+)([eE][-+]?\\d{1,3})?");

  /** Spreadsheets cut longer numbers down to a few digits and an exponent. */
  private static final int DIGITS_KEPT = 11;

  private Numbers() {}

  /**
   * The plain digits of a whole number, which may be written as {@code 12.0} or {@code 1.2E+01}.
   */
  static String whole(String text) {
    if (isDigits(text)) {
      return text;
    }
    if (MAYBE_THOUSANDS.matcher(text.strip()).matches()) {
      throw ambiguous();
    }
    BigDecimal number = parse(text);
    if (number.scale() < 0 && number.precision() - number.scale() > DIGITS_KEPT) {
      throw new IllegalArgumentException(
          "has lost its last digits to an exponent; export the column as text");
    }
    if (number.stripTrailingZeros().scale() > 0) {
      throw new IllegalArgumentException("is not a whole number");
    }
    return number.toBigInteger().toString();
  }

  /** A number with a point for its decimal mark and nothing between its thousands. */
  static String fractional(String text) {
    if (text.contains(",") && MAYBE_THOUSANDS.matcher(text.strip()).matches()) {
      throw ambiguous();
    }
    return parse(text).toPlainString();
  }

  private static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  private static BigDecimal parse(String text) {
    String number = text.strip().replace('−', '-');
    if (THOUSANDS_BY_SPACE.matcher(number).matches()) {
      number = number.replaceAll("\\h", "");
    }
    if (!NUMBER.matcher(number).matches()) {
      throw new IllegalArgumentException("is not a number; write it as -1234 or 1234.5");
    }
    return new BigDecimal(number.replace(',', '.'));
  }

  private static IllegalArgumentException ambiguous() {
    return new IllegalArgumentException(
        "could have a thousands separator or a decimal mark; save it with no thousands separator, and a point only before decimals");
  }
}
