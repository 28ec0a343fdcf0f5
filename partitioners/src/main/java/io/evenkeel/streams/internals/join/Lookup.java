package io.evenkeel.streams.internals.join;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.shuffle.PlacementCheck;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Gate;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;

/** Brings a stream to the tasks of a plain table, so that no record overtakes its row. */
public final class Lookup {
  /** How many generated names the DSL uses up for the repartition topic of a join. */
  private static final int NUMBERS_OF_A_REPARTITION = 3;

  private Lookup() {}

  /** The stream, ready for the DSL's join with the table. */
  public static <K, V> KStream<K, V> meet(
      KStream<K, V> stream, KTable<K, ?> table, OperatorSpec<K, V> spec) {
    // The table may have come through any shuffle; the gate learns that from the topology.
    Alignment alignment = Alignment.ofShuffle().needOrder();
    if (!DslInternals.isRekeyed(stream)) {
      OperatorSpec<K, V> local = spec.orValues(DslInternals.valueSerde(stream));
      return Gate.addLocally(
          stream, local.part("lookup").onTopicOf(spec.part("spread")), alignment);
    }
    PlacementCheck.ofRows(table, spec);
    return DslInternals.usingNumbers(
        NUMBERS_OF_A_REPARTITION,
        stream,
        () -> Shuffles.aligned(stream, spec, alignment, Shuffles::byKey));
  }

  /** How many generated names the DSL uses up to join this stream to a table. */
  static int numbersOfPlainJoin(KStream<?, ?> stream) {
    return 1 + (DslInternals.isRekeyed(stream) ? NUMBERS_OF_A_REPARTITION : 0);
  }
}
