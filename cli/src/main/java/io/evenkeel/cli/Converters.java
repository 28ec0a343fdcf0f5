package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.source.DateOrder;
import io.evenkeel.cli.source.DecimalMark;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Format;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Weight;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** How the text of an option becomes a value. */
final class Converters {
  private Converters() {}

  static void register(CommandLine line) {
    register(line, KeySpec.class, KeySpec::parse);
    register(line, Format.class, Format::named);
    register(line, KeyHash.class, KeyHash::named);
    register(line, Instant.class, SpanOptions::parseTime);
    register(line, Duration.class, SpanOptions::parseDuration);
    register(line, Charset.class, Converters::charset);
    registerWords(line, StrategyOptions.By.class);
    registerWords(line, HotKeys.class);
    registerWords(line, Weight.class);
    registerWords(line, DateOrder.class);
    registerWords(line, DecimalMark.class);
  }

  private static <E extends Enum<E>> void registerWords(CommandLine line, Class<E> type) {
    List<E> constants = List.of(type.getEnumConstants());
    line.registerConverter(
        type,
        text ->
            constants.stream()
                .filter(constant -> constant.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(
                    () ->
                        new TypeConversionException(
                            "'%s' is not one of %s"
                                .formatted(
                                    text,
                                    constants.stream().map(E::toString).collect(joining(", "))))));
  }

  private static <T> void register(CommandLine line, Class<T> type, Function<String, T> parser) {
    line.registerConverter(
        type,
        text -> {
          try {
            return parser.apply(text);
          } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
          }
        });
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(
          "'" + name + "' is not an encoding such as UTF-8, UTF-16 or windows-1252");
    }
  }
}
