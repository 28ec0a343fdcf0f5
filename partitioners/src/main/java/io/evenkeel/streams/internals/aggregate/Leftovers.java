package io.evenkeel.streams.internals.aggregate;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an earlier topology left in an aggregation's repartition topic: any record with no
 * {@link PartialHeader}. The plain DSL's {@code groupBy} leaves input records under the same topic
 * name, and Evenkeel 0.1.0 left partial results. Only the bytes can tell which; a value that could
 * be either stops the application, until the user says.
 */
final class Leftovers<K, V, A> extends ContextualFixedKeyProcessor<K, Object, A> {
  /** With the operator's name after it, the setting that says what is left over. */
  private static final String SETTING = "evenkeel.streams.leftovers.";

  private static final String RECORDS = "records";
  private static final String PARTIALS = "partials";

  private final OperatorSpec<K, V> input;
  private final OperatorSpec<K, A> results;
  private final Fold<K, V, A> fold;
  private final boolean windowed;

  private Leftovers(Aggregation<K, V, A> aggregation) {
    this.input = aggregation.input();
    this.results = aggregation.spec();
    this.fold = aggregation.fold();
    this.windowed = aggregation.windows() != null;
  }

  /** The same carrier, giving partial results only. */
  @SuppressWarnings("unchecked") // Until the processor, a value may also be Unmarked.
  static <K, V, A> Shuffles.Carrier<K, A> after(
      Shuffles.Carrier<K, A> carrier, Aggregation<K, V, A> aggregation) {
    return (stream, spec) -> {
      Serde<A> serde =
          spec.values() != null ? spec.values() : DslInternals.defaults(stream).values();
      Deserializer<?> marked = new Marked(serde.deserializer());
      Serde<A> wire = Serdes.serdeFrom(serde.serializer(), (Deserializer<A>) marked);
      return ((KStream<K, Object>) carrier.carry(stream, spec.withValues(wire)))
          .processValues(() -> new Leftovers<>(aggregation), spec.node("leftovers"));
    };
  }

  @Override
  @SuppressWarnings("unchecked") // The deserializer gave it.
  public void process(FixedKeyRecord<K, Object> record) {
    if (!(record.value() instanceof Unmarked leftover)) {
      if (!windowed) {
        PartialHeader.take(record.headers());
      }
      context().forward((FixedKeyRecord<K, A>) record);
    } else if (leftover.bytes == null) {
      // No partial result is null, and the DSL aggregates a null only within windows.
      if (windowed) {
        context().forward(record.withValue(fold.lift(record.key(), null)));
      }
    } else {
      context().forward(record.withValue(partialOf(record, leftover.bytes)));
    }
  }

  private A partialOf(FixedKeyRecord<K, Object> record, byte[] bytes) {
    A partial = read(results, record, bytes);
    V value = read(input, record, bytes);
    boolean couldBePartial = partial != null && fold.isPlausible(partial);
    // Any bytes read as a string, but text has no NUL. Bytes of no known serde could be anything.
    boolean couldBeRecord =
        value instanceof String text ? text.indexOf(0) < 0 : value != null || !hasInputSerde();
    String said = String.valueOf(context().appConfigs().get(SETTING + input.name())).strip();
    if (couldBePartial && (!couldBeRecord || said.equals(PARTIALS))) {
      return requireNonNull(partial);
    } else if ((!couldBePartial || said.equals(RECORDS))
        && (value != null || fold.ignoresValues())) {
      return fold.lift(record.key(), value);
    }
    RecordMetadata at = context().recordMetadata().orElseThrow();
    throw Fatal.error(
        ("An earlier topology left the record at offset %d of %s-%d, and it cannot be told whether"
                + " that is an input record or a partial result. Set %s to %s if the plain DSL's"
                + " groupBy wrote it, or to %s if Evenkeel 0.1.0 did. Or run that topology until the"
                + " topic is drained.")
            .formatted(
                at.offset(),
                at.topic(),
                at.partition(),
                SETTING + input.name(),
                RECORDS,
                PARTIALS));
  }

  private boolean hasInputSerde() {
    return input.values() != null
        || context().appConfigs().get(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG) != null;
  }

  /** Null if the serde refuses the bytes. */
  private <T> @Nullable T read(OperatorSpec<K, T> spec, FixedKeyRecord<K, ?> record, byte[] bytes) {
    try {
      return spec.valueSerde(context())
          .deserializer()
          .deserialize(spec.topic(context()), record.headers(), bytes);
    } catch (RuntimeException refused) {
      return null;
    }
  }

  private static final class Unmarked {
    final byte @Nullable [] bytes;

    Unmarked(byte @Nullable [] bytes) {
      this.bytes = bytes;
    }
  }

  private record Marked(Deserializer<?> partials) implements Deserializer<Object> {
    @Override
    public Object deserialize(String topic, byte @Nullable [] bytes) {
      return new Unmarked(bytes);
    }

    @Override
    public Object deserialize(String topic, Headers headers, byte @Nullable [] bytes) {
      return PartialHeader.isIn(headers)
          ? partials.deserialize(topic, headers, bytes)
          : new Unmarked(bytes);
    }
  }
}
