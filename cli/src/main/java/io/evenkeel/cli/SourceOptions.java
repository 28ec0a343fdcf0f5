package io.evenkeel.cli;

import io.evenkeel.cli.source.Broker;
import io.evenkeel.cli.source.CsvFormat;
import io.evenkeel.cli.source.CsvSource;
import io.evenkeel.cli.source.Deserializers;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicReader;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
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

  @ArgGroup(validate = false, heading = KeyOptions.HEADING)
  KeyOptions keys = new KeyOptions();

  @ArgGroup(validate = false, heading = SpanOptions.HEADING)
  SpanOptions span = new SpanOptions();

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  @ArgGroup(validate = false, heading = CsvOptions.HEADING)
  CsvOptions csv = new CsvOptions();

  /** Whether a source is named, or an option that makes no sense without one. */
  boolean isGiven() {
    return topic != null || file != null || csv.isGiven();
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
    if (csv.isGiven()) {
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
    CsvFormat format = csv.format(weight);
    return UserFiles.isStandard(path)
        ? new CsvSource("standard input", console.in(), 0, format, key)
        : new CsvSource(path.toString(), UserFiles.open(path), path.toFile().length(), format, key);
  }
}
