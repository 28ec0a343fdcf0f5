package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;

/** Values as text: CSV cells, keys on the command line, and keys in a plan file. */
public final class Cells {
  /** A cell, to be read as whatever type its column has. */
  public record Text(String text) {}

  private static final int MAX_DECIMAL_LENGTH = 1000;
  private static final Pattern HEX = Pattern.compile("0x\\p{XDigit}*");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][' ']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Cells() {}

  /** The Java value that the text spells. A timestamp with no offset is in UTC. */
  static Object parse(Column column, DataType type, String text) {
    if (type.kind() == DataType.Kind.DATE
        || type.kind() == DataType.Kind.TIMESTAMP
        || type.kind() == DataType.Kind.TIMESTAMP_NTZ) {
      Object plain = PlainCells.read(type.kind(), text.toCharArray(), 0, text.length());
      if (!(plain instanceof String)) {
        return plain;
      }
    }
    try {
      return switch (type.kind()) {
        case STRING -> text;
        case BINARY ->
            isHex(text) ? HexFormat.of().parseHex(text, 2, text.length()) : Values.bytes(text);
        case BOOLEAN -> bool(text.strip());
        case TINYINT, SMALLINT, INT, BIGINT -> Long.valueOf(text.strip());
        case FLOAT -> Float.valueOf(floating(text));
        case DOUBLE -> Double.valueOf(floating(text));
        case DECIMAL -> decimal(text.strip());
        case DATE -> LocalDate.parse(text.strip());
        case TIME -> LocalTime.parse(text.strip());
        case TIMESTAMP -> instant(text.strip());
        case TIMESTAMP_NTZ -> local(TIMESTAMP.parse(text.strip()));
        case UUID -> uuid(text.strip());
        case STRUCT, ARRAY ->
            Objects.requireNonNullElse(KeyJson.value(type, Json.parse(Values.bytes(text))), text);
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw Values.mismatch(column, type, text);
    }
  }

  /** A date, or a date and a time, in UTC unless it has an offset. */
  public static Instant instant(String text) {
    TemporalAccessor parts = TIMESTAMP.parse(text);
    ZoneOffset offset = parts.query(TemporalQueries.offset());
    return local(parts).toInstant(offset == null ? ZoneOffset.UTC : offset);
  }

  /** A stored value as text that {@link #parse} reads back, unless it is a malformed string. */
  public static String format(DataType type, Object stored) {
    if (stored instanceof Long bits) {
      return FixedWidth.toJava(type, bits).toString();
    } else if (stored instanceof BigDecimal decimal) {
      return new BigDecimal(Values.unscaled(type, decimal), type.scale()).toPlainString();
    } else if (stored instanceof Object[]) {
      return Json.write(KeyJson.tree(type, stored));
    } else if (stored instanceof byte[] bytes) {
      String text = new String(bytes, UTF_8);
      boolean readable =
          type.equals(DataType.STRING)
              || !(isHex(text) || text.chars().anyMatch(Character::isISOControl));
      return readable && isUtf8(bytes) ? text : "0x" + HexFormat.of().formatHex(bytes);
    }
    return stored.toString();
  }

  static byte[] parseHex(String digits) {
    if (!isHex("0x" + digits)) {
      throw new KeyException("\"" + Values.clip(digits, 60) + "\" is not pairs of hex digits.");
    }
    return HexFormat.of().parseHex(digits);
  }

  static boolean isUtf8(byte[] bytes) {
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }

  private static boolean isHex(String text) {
    return text.length() % 2 == 0 && HEX.matcher(text).matches();
  }

  /** Reading digits takes time that grows with their square. */
  private static BigDecimal decimal(String text) {
    if (text.length() > MAX_DECIMAL_LENGTH) {
      throw new IllegalArgumentException("too long");
    }
    return new BigDecimal(text);
  }

  private static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new IllegalArgumentException(text);
    };
  }

  private static String floating(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      default -> text;
    };
  }

  private static LocalDateTime local(TemporalAccessor parts) {
    LocalTime time = parts.query(TemporalQueries.localTime());
    return LocalDate.from(parts).atTime(time == null ? LocalTime.MIDNIGHT : time);
  }

  private static UUID uuid(String text) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new IllegalArgumentException(text);
    }
    return UUID.fromString(text);
  }
}
