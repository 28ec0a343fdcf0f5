package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/** Stops the application at a record that lies on another partition than a keyed step expects. */
@SuppressWarnings("NullAway.Init")
public final class PlacementCheck<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
  private final OperatorSpec<K, ?> spec;
  private final Function<ProcessingContext, Optional<Placement<?>>> placementOf;
  private final String explanation;
  private @Nullable Placement<?> placement;
  private String topic;

  private PlacementCheck(
      OperatorSpec<K, ?> spec,
      Function<ProcessingContext, Optional<Placement<?>>> placementOf,
      String explanation) {
    this.spec = spec;
    this.placementOf = placementOf;
    this.explanation = explanation;
  }

  /** For a topic that the user says was written by a plan. */
  static <K, V> KStream<K, V> ofSource(KStream<K, V> stream, Origin<K> origin) {
    return stream.processValues(
        () ->
            new PlacementCheck<K, V>(
                origin.spec(),
                context -> Optional.of(origin.placement()),
                "the plan declared for that topic puts its key on %s. Its writer follows another"
                    + " plan or version. Declare the writer's plan, or read the topic as a plain"
                    + " stream and repartition it."));
  }

  /** For a shuffle of ours, in which an earlier plan may have left records. */
  static <K, V> KStream<K, V> ofShuffle(
      KStream<K, V> stream, Origin<K> origin, OperatorSpec<K, V> spec) {
    KStream<K, V> checked =
        stream.processValues(
            () ->
                new PlacementCheck<K, V>(
                    spec,
                    context ->
                        origin.alignment().hasKeyedState()
                            ? Optional.of(origin.placement())
                            : Optional.empty(),
                    "the plan puts its key on %s. Another plan sent it there. Run that plan until"
                        + " the topic is drained, or give the shuffle a new name and replay the"
                        + " input."),
            spec.node("placed"));
    return DslInternals.withSerdes(checked, spec);
  }

  /** For a plain table, to which this shuffle brings a stream by Kafka's default. */
  public static <K, V> void ofRows(KTable<K, V> table, OperatorSpec<K, ?> shuffle) {
    DslInternals.usingNumbers(
        0,
        table,
        () ->
            table
                .toStream(shuffle.node("row-updates"))
                .processValues(
                    () ->
                        new PlacementCheck<K, V>(
                            shuffle,
                            context -> Placement.kafkaDefault(context, shuffle),
                            "the stream joined to that table brings its key to %s, as Kafka's"
                                + " default does. Read the table's topic with Evenkeel.stream and"
                                + " the plan that wrote it, and join that PlannedTable."),
                    shuffle.node("rows-placed")));
  }

  @Override
  public void init(FixedKeyProcessorContext<K, V> context) {
    super.init(context);
    placement = TestDriver.isCaller() ? null : placementOf.apply(context).orElse(null);
    topic = spec.topic(context);
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    if (placement != null) {
      List<Integer> expected =
          placement.partitionsOf(topic, record.key(), record.value(), record.headers());
      int own = context().taskId().partition();
      if (!expected.contains(own)) {
        // The key is left out: it may be private, and the offset finds it.
        String which =
            context()
                .recordMetadata()
                .filter(at -> at.topic() != null)
                .map(at -> "The record at offset %d of %s".formatted(at.offset(), at.topic()))
                .orElse("A record of " + topic);
        throw Fatal.error(
            "%s lies on partition %d, but %s"
                .formatted(which, own, explanation.formatted(expected)));
      }
    }
    context().forward(record);
  }
}
