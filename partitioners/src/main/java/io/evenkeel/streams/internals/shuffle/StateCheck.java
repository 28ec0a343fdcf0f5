package io.evenkeel.streams.internals.shuffle;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.CommitMetadata;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.time.Ticker;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to start on state that another placement built, since state does not follow its keys.
 *
 * <p>Each task commits a fingerprint of the plan with its offsets, and so every task refuses
 * another plan at once, even one that would only gain keys. Where there is no fingerprint, as after
 * the plain DSL, the task reads its store once and judges by where the keys lie.
 */
public final class StateCheck {
  /** With a store's name after it, the setting by which a user vouches for that store. */
  private static final String ACCEPT = "evenkeel.streams.accept.state.";

  private static final String REMEDY =
      " Its results would be wrong. Go back to the placement that built it, or give the operator"
          + " and its store new names and replay the input, or reset the application.";

  private StateCheck() {}

  /** For the store of a table, whose keys are of this placement. Add this after the table. */
  public static void ofTable(KStream<?, ?> input, KTable<?, ?> table, Origin<?> origin) {
    String store = table.queryableStoreName();
    if (store == null) {
      ofOpaqueState(input, origin.spec().name(), origin.placement());
    } else {
      add(input, store, origin.spec(), context -> Optional.of(origin.placement()));
    }
  }

  /** As above, behind a shuffle by Kafka's default. The spec has the table's key serde. */
  public static void ofTable(KStream<?, ?> input, KTable<?, ?> table, OperatorSpec<?, ?> shuffle) {
    String store = requireNonNull(table.queryableStoreName());
    add(input, store, shuffle, context -> Placement.kafkaDefault(context, shuffle));
  }

  /** For state whose keys need not be the records' keys, so that only the fingerprint tells. */
  public static void ofOpaqueState(KStream<?, ?> input, String name, Placement<?> placement) {
    OnStart.run(input, name + "-state", context -> check(context, name, placement, () -> {}));
  }

  private static void add(
      KStream<?, ?> input,
      String store,
      OperatorSpec<?, ?> spec,
      Function<ProcessingContext, Optional<Placement<?>>> placementOf) {
    OnStart.run(
        input,
        store + "-state",
        context ->
            placementOf
                .apply(context)
                .ifPresent(
                    placement ->
                        check(
                            context,
                            store,
                            placement,
                            () -> scan(context, store, placement, spec.topic(context)))),
        store);
  }

  private static void check(
      ProcessingContext context, String name, Placement<?> placement, Runnable scan) {
    TaskInternals task = new TaskInternals(context);
    String key = CommitMetadata.key(name, 'p');
    long committed = task.get(key, 0);
    long fingerprint = placement.fingerprint();
    if (committed == fingerprint) {
      return;
    } else if (!Boolean.parseBoolean(String.valueOf(context.appConfigs().get(ACCEPT + name)))) {
      if (committed != 0) {
        throw new IllegalStateException(
            "The state of %s was built under another plan than the %s that it now has."
                    .formatted(name, placement.plan())
                + REMEDY);
      }
      scan.run();
    }
    task.put(key, fingerprint);
    announce(context, task);
  }

  /** An earlier fingerprint must be replaced beside the offset of every input. */
  private static void announce(ProcessingContext context, TaskInternals task) {
    if (!task.commitsEveryInput()) {
      new Ticker(context, now -> announce(context, task)).within(Ticker.LOOK_MS);
    }
  }

  private static void scan(
      ProcessingContext context, String store, Placement<?> placement, String topic) {
    int own = context.taskId().partition();
    try (KeyValueIterator<?, ?> rows = all(context.getStateStore(store))) {
      while (rows != null && rows.hasNext()) {
        List<Integer> expected = placement.partitionsOf(topic, rows.next().key, null, null);
        if (!expected.contains(own)) {
          throw new IllegalStateException(
              "Partition %d of the store %s holds a key that the %s now sends to %s."
                      .formatted(own, store, placement.plan(), expected)
                  + REMEDY);
        }
      }
    }
  }

  /** Null for a versioned store, which cannot be listed. */
  private static @Nullable KeyValueIterator<?, ?> all(StateStore store) {
    if (store instanceof KeyValueStore<?, ?> rows) {
      return rows.all();
    } else if (store instanceof WindowStore<?, ?> windows) {
      return windows.all();
    }
    return store instanceof SessionStore<?, ?> sessions ? sessions.fetch(null, null) : null;
  }
}
