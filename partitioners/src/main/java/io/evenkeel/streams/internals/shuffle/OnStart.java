package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.function.Consumer;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** Runs a check whenever a task of a stream starts, on a side branch that no record takes. */
final class OnStart {
  private OnStart() {}

  /** The stores must have been added by an earlier step. */
  static <K, V> void run(
      KStream<K, V> stream, String name, Consumer<ProcessingContext> check, String... stores) {
    String node = DslInternals.unique(stream, name);
    DefaultSerdes defaults = DslInternals.defaults(stream);
    DslInternals.usingNumbers(
        0,
        stream,
        () ->
            stream
                .filter((key, value) -> false, Named.as(node + "-none"))
                .processValues(
                    () ->
                        new FixedKeyProcessor<K, V, Void>() {
                          @Override
                          public void init(FixedKeyProcessorContext<K, Void> context) {
                            defaults.bind(context);
                            if (!TestDriver.isCaller()) {
                              check.accept(context);
                            }
                          }

                          @Override
                          public void process(FixedKeyRecord<K, V> never) {}
                        },
                    Named.as(node),
                    stores));
  }
}
