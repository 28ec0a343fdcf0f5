package io.evenkeel.cli.source;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Json;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.internals.registry.Framing;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.Deserializers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/**
 * Works out the format of a topic's keys or values, once, from some of them. A format fits if it
 * reads most of them. Two that fit and give other columns are not chosen between.
 */
public final class FormatDetector {
  private static final List<Format> PLAIN =
      List.of(Format.TEXT, Format.KAFKA, Format.JSON, Format.UUID);
  private static final List<Format> FRAMED =
      List.of(Format.AVRO, Format.JSON_SCHEMA, Format.PROTOBUF);
  private static final int RECORDS = 1000;
  private static final int GIVE_UP_AFTER = 50;

  /** A few stray records must not decide between two formats. */
  private static final double NEARLY = 0.98;

  private record Trial(Format format, List<Optional<Key>> keys, @Nullable KeyException firstFault) {
    long read() {
      return keys.stream().filter(Optional::isPresent).count();
    }

    /** Whether the two give other columns for a record that both read. */
    boolean differsFrom(Trial other) {
      return IntStream.range(0, Math.min(keys.size(), other.keys.size()))
          .anyMatch(
              i ->
                  keys.get(i).isPresent()
                      && other.keys.get(i).isPresent()
                      && !keys.get(i).equals(other.keys.get(i)));
    }
  }

  private final String topic;
  private final Source part;
  private final KeySpec spec;
  private final Map<String, Object> config;
  private final List<RecordView> sample = new ArrayList<>();

  /**
   * Reads the topic's newest records. The columns are those that are wanted from this part of them.
   */
  public FormatDetector(
      String topic, int partitions, Source part, List<Column> columns, Map<String, Object> config) {
    this.topic = topic;
    this.part = part;
    this.spec = new KeySpec(columns);
    this.config = config;
    try (TopicScan scan =
        new TopicScan(
            ClientSettings.from(config),
            topic,
            IsolationLevel.READ_COMMITTED,
            part == Source.VALUE)) {
      Offsets held = scan.held(partitions);
      scan.read(
          held.startingAt(p -> held.until()[p] - Math.max(20, RECORDS / partitions)),
          Progress.NONE,
          record -> {
            if (bytesOf(RecordView.of(record)) != null) {
              sample.add(RecordView.of(record));
            }
          });
    }
  }

  /** Whether the settings name a registry or a descriptor file. */
  public static boolean hasSchemas(Map<String, Object> config) {
    return config.containsKey(SerdeSettings.URL)
        || config.containsKey(Deserializers.DESCRIPTOR_CONFIG);
  }

  public boolean isEmpty() {
    return sample.isEmpty();
  }

  /** The registry's format that fits, if one does. */
  public Optional<Format> framed() {
    return choose(trials(FRAMED));
  }

  /**
   * The format that fits, if one does.
   *
   * @throws BadInputException if two fit
   * @throws KeyException if they are in a frame that cannot be read
   */
  public Optional<Format> any() {

    List<Format> candidates = candidates();
    List<Trial> trials = trials(Stream.concat(candidates.stream(), windowed().stream()).toList());
    Optional<Format> chosen = choose(trials);
    if (chosen.isEmpty()) {
      refuseFrames(candidates);
    }
    return chosen;
  }

  private List<Format> candidates() {
    List<Format> framed = hasSchemas(config) ? FRAMED : List.of(Format.JSON_SCHEMA);
    FrameCensus frames = new FrameCensus();
    sample.forEach(record -> frames.add(requireNonNull(bytesOf(record))));
    boolean binary =
        spec.columns().stream().allMatch(column -> DataType.BINARY.equals(column.type()));
    if (!frames.ids().isEmpty() && !binary) {
      return framed;
    }
    // JSON objects are text too, but a spec that names a field means that field.
    boolean objects =
        sample.stream().filter(record -> Json.isBraced(requireNonNull(bytesOf(record)))).count() * 2
            > sample.size();
    Column first = spec.columns().get(0);
    if (objects
        && !first.path().isEmpty()
        && (!first.path().equals(List.of("key")) || fits(trial(Format.JSON)))) {
      return List.of(Format.JSON);
    }
    return Stream.concat(PLAIN.stream(), hasSchemas(config) ? FRAMED.stream() : Stream.of())
        .toList();
  }

  private List<Format> windowed() {
    boolean binary =
        spec.columns().stream().anyMatch(column -> DataType.BINARY.equals(column.type()));
    int longest =
        sample.stream().mapToInt(record -> requireNonNull(bytesOf(record)).length).max().orElse(0);
    return Stream.of(Format.Window.TIME, Format.Window.SESSION)
        .filter(
            window ->
                part == Source.KEY
                    && !binary
                    && longest > (window == Format.Window.TIME ? 1 : 2) * Long.BYTES)
        .flatMap(
            window ->
                Stream.concat(PLAIN.stream(), hasSchemas(config) ? FRAMED.stream() : Stream.of())
                    .map(inner -> new Format(inner.encoding(), window)))
        .toList();
  }

  private Optional<Format> choose(List<Trial> trials) {
    long most = trials.stream().mapToLong(Trial::read).max().orElse(0);
    List<Trial> best =
        trials.stream()
            .filter(trial -> trial.read() >= NEARLY * most && fits(trial))
            .sorted(Comparator.comparingLong(trial -> -trial.read()))
            .toList();
    for (Trial other : best) {
      if (other.differsFrom(best.get(0))) {
        throw new BadInputException(
            "The %ss of %s fit both %s and %s, which read them differently. Say which with %s."
                .formatted(name(), topic, best.get(0).format(), other.format(), option()));
      }
    }
    return best.stream().findFirst().map(Trial::format);
  }

  private boolean fits(Trial trial) {
    return trial.read() * 2 >= sample.size() && trial.read() > 0;
  }

  private List<Trial> trials(List<Format> formats) {
    return formats.stream().map(this::trial).toList();
  }

  private Trial trial(Format format) {
    List<Optional<Key>> keys = new ArrayList<>();
    KeyException fault = null;
    try (Deserializers deserializers = new Deserializers(config)) {
      KeyReader reader =
          KeyReader.of(
              spec,
              deserializers.decoding(
                  part == Source.KEY ? Formats.ofKey(format) : Formats.ofValue(format)));
      for (RecordView record : sample) {
        try {
          keys.add(Optional.of(reader.read(record)));
        } catch (KeyException e) {
          keys.add(Optional.empty());
          fault = fault == null ? e : fault;
          if (keys.size() == GIVE_UP_AFTER && keys.stream().noneMatch(Optional::isPresent)) {
            break;
          }
        }
      }
    }
    return new Trial(format, keys, fault);
  }

  private void refuseFrames(List<Format> candidates) {
    RecordView first = sample.get(0);
    Optional<Framing> framing = Framing.of(requireNonNull(bytesOf(first)));
    if (framing.isEmpty() || !FRAMED.containsAll(candidates)) {
      return;
    }
    String start = "No format reads the %ss of %s as \"%s\". ".formatted(name(), topic, spec);
    if (hasSchemas(config) && SchemaId.startsFrame(requireNonNull(bytesOf(first)))) {
      throw new KeyException(
          start
              + trials(FRAMED).stream()
                  .map(
                      trial ->
                          "As %s: %s"
                              .formatted(
                                  trial.format(), requireNonNull(trial.firstFault()).getMessage()))
                  .collect(Collectors.joining(" ")));
    }
    throw new KeyException(
        start
            + "They start as %s does. Give --schema-registry-url if that is a registry of Confluent's kind, or else --%s-deserializer."
                .formatted(framing.get(), name()));
  }

  private byte @Nullable [] bytesOf(RecordView record) {
    return part == Source.KEY ? record.keyBytes() : record.valueBytes();
  }

  private String name() {
    return part.name().toLowerCase(Locale.ROOT);
  }

  private String option() {
    return "--" + name() + "-format";
  }
}
