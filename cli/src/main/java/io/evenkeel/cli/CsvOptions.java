package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.CsvFormat;
import io.evenkeel.cli.source.DateOrder;
import io.evenkeel.cli.source.DecimalMark;
import io.evenkeel.sample.Weight;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a CSV file holds besides keys, and how it is spelt where the file does not show that. */
final class CsvOptions {
  static final String HEADING = "%nA CSV file:%n";

  @Option(
      names = "--weight-column",
      paramLabel = "NAME",
      description = "The CSV column that says how many records a row stands for, as from GROUP BY.")
  @Nullable String weightColumn;

  @Option(
      names = "--bytes-column",
      paramLabel = "NAME",
      description = "The CSV column that says how many bytes a row stands for.")
  @Nullable String bytesColumn;

  @Option(
      names = "--value-column",
      paramLabel = "NAME",
      description = "The CSV column that holds the record's value, whose length is its size.")
  @Nullable String valueColumn;

  @Option(
      names = "--separator",
      paramLabel = "TEXT",
      description = "What separates cells. Default: the comma, semicolon, tab or | in the header.")
  @Nullable String separator;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The CSV file's. Default: UTF-8.")
  Charset encoding = UTF_8;

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      description = "How to read 01/02/2027: ${COMPLETION-CANDIDATES}.")
  @Nullable DateOrder dateOrder;

  @Option(
      names = "--decimal-mark",
      paramLabel = "MARK",
      description = "What stands before decimals: ${COMPLETION-CANDIDATES}.")
  @Nullable DecimalMark decimalMark;

  boolean isGiven() {
    return !format(null).equals(new CsvOptions().format(null));
  }

  /** The format, checked against what the user wants balanced. */
  CsvFormat format(@Nullable Weight weight) {
    if (separator != null && !separator.matches("[^\"#\r\n][^\"\r\n]*")) {
      throw new BadInputException("--separator cannot be empty, a quote, # or a line break.");
    }
    if (bytesColumn != null && valueColumn != null) {
      throw new BadInputException("Give --bytes-column or --value-column, not both.");
    }
    if (weight == Weight.BYTES && bytesColumn == null && valueColumn == null) {
      throw new BadInputException(
          "To weigh a file by bytes, name its --bytes-column or its --value-column.");
    }
    return new CsvFormat(
        encoding,
        "\\t".equals(separator) ? "\t" : separator,
        dateOrder,
        decimalMark,
        weightColumn,
        bytesColumn,
        valueColumn);
  }
}
