package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Gate;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;

/**
 * The declared source or the shuffle that brought a planned stream's records to their tasks.
 *
 * @param spec its name and topic
 */
public record Origin<K>(Placement<K> placement, OperatorSpec<K, ?> spec, Alignment alignment) {
  /** Reads a topic as this origin's, checking each record. */
  public <V> KStream<K, V> read(KStream<K, V> source, OperatorSpec<K, V> consumed) {
    return Gate.addLocally(PlacementCheck.ofSource(source, this), consumed, alignment);
  }

  /** Brings a stream here, through a topic with the plan's number of partitions. */
  public <V> KStream<K, V> bring(KStream<K, V> stream, OperatorSpec<K, V> shuffle) {
    return bring(stream, shuffle, (sent, wire) -> Shuffles.byPlan(sent, placement, wire));
  }

  /** Brings a stream here by a carrier that places records as this origin does. */
  private <V> KStream<K, V> bring(
      KStream<K, V> stream, OperatorSpec<K, V> given, Shuffles.Carrier<K, V> carrier) {
    OperatorSpec<K, V> shuffle = given.orValues(DslInternals.valueSerde(stream));
    return checked(Shuffles.aligned(stream, shuffle, alignment, carrier), shuffle);
  }

  /** Checks the records that come out of this shuffle, if state is kept by their keys. */
  public <V> KStream<K, V> checked(KStream<K, V> shuffled, OperatorSpec<K, V> shuffle) {
    return PlacementCheck.ofShuffle(shuffled, this, shuffle);
  }

  /** Whether the records of another origin lie where a join with this one's needs them. */
  public boolean isMetBy(Origin<K> other) {
    return other.placement.isCoPartitionedWith(placement);
  }

  /** Joins a stream to this origin's records, and shuffles it first unless it lies with them. */
  public <V, R> R joinStream(
      KStream<K, V> stream,
      Origin<K> from,
      OperatorSpec<K, V> shuffle,
      Function<KStream<K, V>, R> join) {
    if (isMetBy(from)) {
      return joinInPlace(stream, from, () -> join.apply(stream));
    }
    KStream<K, V> met = meet(stream, shuffle, from.alignment.thenShuffle());
    return joinMet(met, () -> join.apply(met));
  }

  /** Joins what came by {@link #meet}. Only a declared source must lend that topic its size. */
  public <R> R joinMet(Object met, Supplier<R> join) {
    return alignment.isShuffled() ? DslInternals.ignoringPartitionCount(met, join) : join.get();
  }

  /**
   * Joins a stream or table that lies with this origin's records. The plan says so, and so either
   * topic may have partitions beyond the plan's.
   */
  public <R> R joinInPlace(Object side, Origin<K> from, Supplier<R> join) {
    joinTo(from.alignment);
    return DslInternals.ignoringPartitionCount(side, join);
  }

  /** Shuffles a stream for a join with this origin's records. */
  public <V> KStream<K, V> meet(KStream<K, V> stream, OperatorSpec<K, V> shuffle, Alignment input) {
    joinTo(input);
    Origin<K> met = new Origin<>(placement, shuffle, input);

    return alignment.isShuffled()
        ? met.bring(stream, shuffle)
        : met.bring(stream, shuffle, (sent, wire) -> Shuffles.toMeet(sent, placement, wire));
  }

  /** A shuffle behind this origin. */
  public Origin<K> then(Placement<K> next, OperatorSpec<K, ?> shuffle) {
    return new Origin<>(next, shuffle, alignment.thenShuffle());
  }

  /** The same origin, for keys that hold its keys, as windowed ones do. */
  public <L> Origin<L> withKeys(Serde<L> keys) {
    return new Origin<>(new Placement<>(placement.plan(), keys), spec.withKeys(keys), alignment);
  }

  /** Completes the options of a later step with the serdes that are known here. */
  public <V> OperatorSpec<K, V> complete(OperatorSpec<K, V> step, @Nullable Serde<V> values) {
    return step.orKeys(placement.keys()).orValues(values);
  }

  private void joinTo(Alignment input) {
    input.joinTo(alignment);
    input.keepStateByKey();
    alignment.keepStateByKey();
  }
}
