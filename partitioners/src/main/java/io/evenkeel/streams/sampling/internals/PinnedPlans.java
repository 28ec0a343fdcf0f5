package io.evenkeel.streams.sampling.internals;

import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.planner.PlanningInput;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares a pinned plan with what the application's code asks for now. */
public final class PinnedPlans {
  private static final Logger LOG = LoggerFactory.getLogger(PinnedPlans.class);

  private PinnedPlans() {}

  /** Two uses of one name, or a changed strategy, must not pass for what the code now says. */
  public static void requireOfStrategy(Plan plan, Strategy strategy, String name) {
    if (plan.base() instanceof Base.Range != strategy.isRange()
        || !shape(plan.keySpec()).equals(shape(strategy.keySpec()))) {
      throw new PlanException(
          ("This application has pinned a %s as %s, but now asks for a %s. Pin that under another"
                  + " name, and give any state that the old plan placed new names too.")
              .formatted(plan, name, strategy));
    }
    difference(plan, strategy)
        .ifPresent(
            what ->
                LOG.warn(
                    "Keeping the {} pinned as {}, though a {} is now asked for: {}. Pin under another name to change it.",
                    plan,
                    name,
                    strategy,
                    what));
  }

  /** How a plan of the strategy's kind and key falls short of it. */
  public static Optional<String> difference(Plan plan, Strategy strategy) {
    if (plan.partitions() != strategy.partitions()) {
      return Optional.of("it has other partitions");
    }
    if (!strategy.asksForRulesOf(plan)) {
      return Optional.of("it has other keys pinned, isolated or spread by hand");
    }
    boolean spreads = !PlanningInput.measured(plan, Rule.Kind.SPREAD).isEmpty();
    boolean isolates = !PlanningInput.measured(plan, Rule.Kind.ISOLATE).isEmpty();
    HotKeys has = spreads ? HotKeys.SPREAD : isolates ? HotKeys.ISOLATE : HotKeys.WHOLE;
    return has == strategy.hotKeys()
        ? Optional.empty()
        : Optional.of("its hot keys are handled as " + has);
  }

  /** The columns without their types, which sampling may have filled in. */
  private static List<?> shape(KeySpec spec) {
    return spec.columns().stream()
        .map(c -> List.of(c.source(), c.path(), c.descending(), c.nullsFirst()))
        .toList();
  }
}
