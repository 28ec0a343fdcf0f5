package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.CsvFormat;
import io.evenkeel.cli.source.CsvSource;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanPublisher;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The topic or the file to read keys from. */
final class SourceOptions {
  @Mixin final Mixins.Topic topic = new Mixins.Topic();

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
    return topic.name != null || file != null || csv.isGiven();
  }

  /**
   * Opens the source.
   *
   * @param key null for the source's default
   * @param weight what the user wants balanced, if they have said
   */
  KeySource open(@Nullable KeySpec key, @Nullable Weight weight, Console console) {
    return open(key, null, null, weight, console);
  }

  /** As above, with a sub-key to read too, and for a plan that says how. */
  KeySource open(
      @Nullable KeySpec key,
      @Nullable KeySpec subKey,
      @Nullable Plan plan,
      @Nullable Weight weight,
      Console console) {
    if (topic.name != null && file == null) {
      if (csv.isGiven()) {
        throw new BadInputException(
            "Options for CSV columns and formats need --file, not --topic.");
      }
      return openTopic(topic.name, span.span(), key, subKey, plan, console);
    }
    if (file != null && topic.name == null) {
      return openFile(file, key, weight, console);
    }
    throw new BadInputException("Name one source: either --topic TOPIC or --file CSV.");
  }

  /** Opens the source if one is named, and otherwise a topic, by default this part of it. */
  KeySource openOr(String name, Span usual, Strategy strategy, Plan plan, Console console) {
    return isGiven()
        ? open(strategy.keySpec(), strategy.subKey().orElse(null), plan, null, console)
        : openTopic(
            name,
            span.span().equals(Span.ALL) ? usual : span.span(),
            strategy.keySpec(),
            strategy.subKey().orElse(null),
            plan,
            console);
  }

  /** A topic, read as a plan reads it; given none, by {@code --key} or else by its record keys. */
  TopicSource openTopic(String name, Span part, @Nullable Plan plan, Console console) {
    return plan == null
        ? openTopic(
            name,
            part,
            Objects.requireNonNullElse(keys.spec, KeySpec.SERIALIZED_KEY),
            null,
            null,
            console)
        : openTopic(name, part, plan.keySpec(), plan.subKey(), plan, console);
  }

  /** Replaces this version, and no later one. */
  PlanVersion publish(
      PlanStore store,
      String target,
      Optional<PlanVersion> active,
      Plan plan,
      Moves moves,
      Console console) {
    return withPublisher(
        store, target, plan, console, publisher -> publisher.replace(active, plan, moves));
  }

  /** A plan is tried on the target's records, so they must be decoded. */
  <T> T withPublisher(
      PlanStore store, String target, Plan plan, Console console, Function<PlanPublisher, T> use) {
    try (Deserializers deserializers =
        new Deserializers(
            keys.toRead(cluster, target, plan.keySpec(), plan.subKey(), plan, console))) {
      return use.apply(new PlanPublisher(store, target, deserializers.decoding(), Provenance.NONE));
    }
  }

  /** Reads to the end, showing progress, and then passes on the source's notes. */
  static KeySource.Reading read(
      KeySource source, Supplier<KeySummary> newSummary, KeySource.Tap tap, Console console) {
    KeySource.Reading sample;
    try (ProgressBar progress = console.progressBar()) {
      sample = source.read(newSummary, tap, progress);
    }
    sample.notes().forEach(console::note);
    return sample;
  }

  /** A part that the plan reads is read as the plan does; the format of any other is worked out. */
  TopicSource openTopic(
      String name,
      Span part,
      @Nullable KeySpec key,
      @Nullable KeySpec subKey,
      @Nullable Plan plan,
      Console console) {
    int partitions = cluster.requireTopic(name);
    KeySpec spec = keys.forTopic(cluster.config(), key);
    return new TopicSource(
        name, partitions, part, spec, keys.toRead(cluster, name, spec, subKey, plan, console));
  }

  private KeySource openFile(
      Path path, @Nullable KeySpec key, @Nullable Weight weight, Console console) {
    if (!span.span().equals(Span.ALL)) {
      throw new BadInputException("--last, --since and --until need --topic, not --file.");
    }
    CsvFormat format = csv.format(weight);
    return UserFiles.isStandard(path)
        ? new CsvSource("standard input", console.in(), 0, format, key)
        : new CsvSource(path.toString(), UserFiles.open(path), path.toFile().length(), format, key);
  }
}
