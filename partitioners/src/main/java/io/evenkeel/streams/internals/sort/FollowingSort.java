package io.evenkeel.streams.internals.sort;

import io.evenkeel.internals.RefCounted;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.TestDriver;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.traffic.Coordinator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** The part of a topology by which a sort follows its traffic. */
public final class FollowingSort {
  private FollowingSort() {}

  /**
   * A plan that stands for all of a strategy's: it has their columns and their size, and no bounds.
   */
  public static Plan outline(Strategy strategy) {
    if (!strategy.isRange() || !strategy.keySpec().isTyped()) {
      throw new IllegalArgumentException(
          "sortByKey needs a range strategy with a type for each column, as in Strategy.range(12).withKey(\"origin string\").");
    }
    Plan outline =
        new Plan(
            strategy.keySpec(),
            strategy.partitions(),
            new Base.Range(List.of()),
            List.of(),
            null,
            strategy.formats());
    if (!strategy.asksForRulesOf(outline)) {
      throw new IllegalArgumentException(
          "sortByKey keeps keys in order, so its strategy cannot place any by hand.");
    }
    return outline;
  }

  /** Adds the sampling of the stream, and returns what gives each sender its plans. */
  public static <K, V> Function<ProcessingContext, WindowPlans> addTo(
      KStream<K, V> stream, Strategy strategy, TimeWindows windows, OperatorSpec<K, V> spec) {
    Coordinator.addTo(
        stream,
        spec,
        partitions -> strategy,
        context -> new SortPlanner(strategy, windows, spec, context));
    RefCounted<Object, LeasedPlans> instances = new RefCounted<>();
    return context -> {
      if (TestDriver.isCaller()) {
        return WindowPlans.of(new Placement<>(outline(strategy), spec.keys()));
      }
      Object instance = context.metrics();
      LeasedPlans shared =
          instances.acquire(instance, () -> new LeasedPlans(strategy, windows, spec, context));
      return new WindowPlans() {
        @Override
        public Optional<Placement<?>> of(long window, Key key) {
          return shared.of(window, key);
        }

        @Override
        public void close() {
          if (instances.release(instance)) {
            shared.close();
          }
        }
      };
    };
  }
}
