package io.evenkeel.cli.source;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a file. Null leaves a separator, a date order or a decimal mark to
 * be found.
 *
 * @param weightColumn how many records a row stands for; without it, one
 * @param bytesColumn how many bytes those records have
 * @param valueColumn the record's value, whose length is its size
 */
public record CsvFormat(
    Charset encoding,
    @Nullable String separator,
    @Nullable DateOrder dateOrder,
    @Nullable DecimalMark decimalMark,
    @Nullable String weightColumn,
    @Nullable String bytesColumn,
    @Nullable String valueColumn) {

  /** The columns named here. */
  List<String> measures() {
    return Stream.of(weightColumn, bytesColumn, valueColumn).filter(Objects::nonNull).toList();
  }
}
