package io.evenkeel.streams.internals.join;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import org.apache.kafka.streams.kstream.KStream;

/** Whether a record with no row is joined with null. */
public enum JoinType {
  INNER,
  LEFT;

  /** The records that such a join takes: only a left join takes those with no key. */
  <K, V> KStream<K, V> takenOf(KStream<K, V> stream, OperatorSpec<K, V> spec) {
    return this == LEFT
        ? stream
        : DslInternals.usingNumbers(
            0, stream, () -> stream.filter((key, value) -> key != null, spec.node("keyed")));
  }
}
