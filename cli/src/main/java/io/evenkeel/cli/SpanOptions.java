package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.Span;
import io.evenkeel.key.internals.Cells;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Which part of a topic to read. */
final class SpanOptions {
  static final String HEADING = "%nPart of a topic:%n";
  private static final String DURATION = "\\d{1,9}[smhd]";

  @Option(
      names = "--last",
      paramLabel = "N",
      description = "Read only the topic's newest N offsets, whichever partitions they are in.")
  @Nullable Long last;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Start at this time, such as 2027-01-31T08:00 (UTC unless it has an offset), or this"
              + " long ago: 90s, 15m, 2h, 7d.")
  @Nullable Instant since;

  @Option(names = "--until", paramLabel = "TIME", description = "Stop before this time.")
  @Nullable Instant until;

  Span span() {
    if (last != null && last < 1) {
      throw new BadInputException("--last must be 1 or more, not " + last + ".");
    }
    if (since != null && until != null && !since.isBefore(until)) {
      throw new BadInputException("--since " + since + " is not before --until " + until + ".");
    }
    return new Span(since, until, Objects.requireNonNullElse(last, Long.MAX_VALUE));
  }

  static Instant parseTime(String text) {
    try {
      return text.matches(DURATION)
          ? Instant.now().minus(parseDuration(text))
          : Cells.instant(text);
    } catch (DateTimeException e) {
      throw new TypeConversionException(
          "'" + text + "' is neither a time such as 2027-01-31T08:00 nor an age such as 2h");
    }
  }

  static Duration parseDuration(String text) {
    if (!text.matches(DURATION)) {
      throw new TypeConversionException(
          "'" + text + "' is not a duration such as 90s, 15m, 2h or 7d");
    }
    return Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
  }
}
