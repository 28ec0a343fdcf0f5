package io.evenkeel.benchmarks.operators;

import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.ValueJoiner;

/** One way to join a stream of strings to a table. */
interface Join {
  void apply(
      KStream<String, String> stream,
      KTable<String, String> table,
      ValueJoiner<String, String, String> joiner,
      Joined<String, String, String> joined);

  /** Joins to the table in this topic, by a joiner that waits and then counts. */
  default void define(
      StreamsBuilder builder,
      KStream<String, String> stream,
      String table,
      long waitNanos,
      LongAdder done) {
    apply(
        stream,
        builder.table(table, Consumed.with(Race.STRINGS, Race.STRINGS)),
        (value, row) -> {
          LockSupport.parkNanos(waitNanos);
          done.increment();
          return row;
        },
        Joined.with(Race.STRINGS, Race.STRINGS, Race.STRINGS, "join"));
  }
}
