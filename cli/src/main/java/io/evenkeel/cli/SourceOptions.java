package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.source.Broker;
import io.evenkeel.cli.source.CsvFormat;
import io.evenkeel.cli.source.CsvSource;
import io.evenkeel.cli.source.DateOrder;
import io.evenkeel.cli.source.Deserializers;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicReader;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The topic or the file to read keys from. */
final class SourceOptions {
  @Option(names = "--topic", paramLabel = "TOPIC", description = "The topic to read.")
  @Nullable String topic;

  @Option(
      names = "--file",
      paramLabel = "CSV",
      description = "The CSV file to read, with a header row, gzipped or not; - is standard input.")
  @Nullable Path file;

  @Mixin final KeyOptions keys = new KeyOptions();
  @Mixin final SpanOptions span = new SpanOptions();
  @Mixin final ClusterOptions cluster = new ClusterOptions();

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
      completionCandidates = DateOrders.class,
      description = "How to read 01/02/2027: ${COMPLETION-CANDIDATES}.")
  @Nullable DateOrder dateOrder;

  static final class DateOrders extends Converters.Words {
    DateOrders() {
      super(DateOrder.values());
    }
  }

  boolean isGiven() {
    return topic != null || file != null;
  }

  /**
   * Opens the source.
   *
   * @param key null for the source's default
   * @param weight what the user wants balanced, if they have said
   */
  KeySource open(@Nullable KeySpec key, @Nullable Weight weight, Console console) {
    if (topic != null && file == null) {
      return openTopic(topic, span.span(), key);
    }
    if (file != null && topic == null) {
      return openFile(file, key, weight, console);
    }
    throw new IllegalArgumentException("Name one source: either --topic TOPIC or --file CSV.");
  }

  /** Opens the source if one is named, and otherwise the newest records of this topic. */
  KeySource openOrNewest(String target, long records, KeySpec key, Console console) {
    if (isGiven()) {
      return open(key, null, console);
    }
    return openTopic(
        target, span.span().equals(Span.ALL) ? new Span(null, null, records) : span.span(), key);
  }

  /** Reads to the end, showing progress, and then passes on the source's notes. */
  static KeySource.Sample read(
      KeySource source, Supplier<KeySummary> newSummary, KeySource.Tap tap, Console console) {
    KeySource.Sample sample =
        console.withProgress(progress -> source.read(newSummary, tap, progress));
    sample.notes().forEach(console::note);
    return sample;
  }

  private KeySource openTopic(String name, Span part, @Nullable KeySpec key) {
    if (!format().equals(new CsvFormat(UTF_8, null, null, null, null, null))) {
      throw new IllegalArgumentException(
          "Options for CSV columns and formats need --file, not --topic.");
    }
    Broker broker = cluster.broker();
    return new TopicSource(
        new TopicReader(broker, name, part),
        keys.forTopic(broker.config(), key),
        Deserializers.from(keys.over(broker.config(), key)));
  }

  private KeySource openFile(
      Path path, @Nullable KeySpec key, @Nullable Weight weight, Console console) {
    if (!span.span().equals(Span.ALL)) {
      throw new IllegalArgumentException("--last, --since and --until need --topic, not --file.");
    }
    if (bytesColumn != null && valueColumn != null) {
      throw new IllegalArgumentException("Give --bytes-column or --value-column, not both.");
    }
    if (weight == Weight.BYTES && bytesColumn == null && valueColumn == null) {
      throw new IllegalArgumentException(
          "To weigh a file by bytes, name its --bytes-column or its --value-column.");
    }
    return UserFiles.isStandard(path)
        ? new CsvSource("standard input", console.in(), 0, format(), key)
        : new CsvSource(
            path.toString(), UserFiles.open(path), path.toFile().length(), format(), key);
  }

  private CsvFormat format() {
    return new CsvFormat(
        encoding,
        "\\t".equals(separator) ? "\t" : separator,
        dateOrder,
        weightColumn,
        bytesColumn,
        valueColumn);
  }
}
