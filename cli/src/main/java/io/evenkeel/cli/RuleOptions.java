package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Amendments;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.terminal.Shell;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.planner.Rebalancer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The keys that {@code rebalance} is told to place or release. */
final class RuleOptions {
  private static final Pattern WITH_NUMBER = Pattern.compile("(?s)(.*)=(-?\\d{1,9})");

  @Option(
      names = "--spread",
      paramLabel = "KEY[=K]",
      description = "Deal a key over the K emptiest partitions. Default: over all.")
  List<String> spreads = new ArrayList<>();

  @Option(
      names = "--isolate",
      paramLabel = "KEY",
      description =
          "Give a key a partition to itself. If none is free, the other keys on its partition move.")
  List<String> isolated = new ArrayList<>();

  @Option(names = "--pin", paramLabel = "KEY=P", description = "Send a key to partition P.")
  List<String> pins = new ArrayList<>();

  @Option(names = "--release", paramLabel = "KEY", description = "Undo a key's rule.")
  List<String> released = new ArrayList<>();

  boolean namesKey() {
    return !(spreads.isEmpty() && isolated.isEmpty() && pins.isEmpty() && released.isEmpty());
  }

  /**
   * The plan with these rules, or balanced if no key is named.
   *
   * @param earlier the version before, if a release may go back to it
   * @param partitions as the user gave it, if they did
   */
  Plan amend(
      Plan start,
      @Nullable Plan earlier,
      int allowed,
      @Nullable Integer partitions,
      Weight weight,
      KeySummary traffic,
      Function<String, List<Key>> named) {
    if (!namesKey()) {
      return Amendments.balanced(start, allowed, traffic, weight);
    }
    Plan plan = start;
    List<Key> freed = released.stream().flatMap(row -> named.apply(row).stream()).toList();
    for (Key key : freed) {
      plan = Amendments.undo(plan, key, freed.size() == 1 ? earlier : null);
    }
    for (Key key : isolated.stream().flatMap(row -> named.apply(row).stream()).toList()) {
      plan = Amendments.isolate(plan, key, allowed, traffic);
    }
    plan = partitions == null ? plan : Rebalancer.widened(plan, partitions);
    for (String text : pins) {
      Matcher pin = WITH_NUMBER.matcher(text);
      if (!pin.matches()) {
        throw new BadInputException(
            "--pin takes a key, = and a number, such as ORD=3, but got %s.".formatted(text));
      }
      int partition = Integer.parseInt(pin.group(2));
      plan =
          Rebalancer.widened(plan, Math.max(plan.partitions(), Math.min(allowed, partition + 1)));
      for (Key key : named.apply(pin.group(1))) {
        plan = Amendments.pin(plan, key, partition);
      }
    }
    for (String text : spreads) {
      Matcher counted = WITH_NUMBER.matcher(text);
      Integer count = counted.matches() ? Integer.valueOf(counted.group(2)) : null;
      for (Key key : named.apply(count == null ? text : counted.group(1))) {
        plan = Amendments.spread(plan, key, count, traffic, weight);
      }
    }
    return plan;
  }

  /** The options that undo these rules; empty if there are none. */
  String toRelease() {
    return Stream.concat(
            isolated.stream(),
            Stream.concat(spreads.stream(), pins.stream())
                .map(text -> WITH_NUMBER.matcher(text).replaceFirst("$1")))
        .map(row -> " " + Shell.option("--release", row))
        .collect(Collectors.joining());
  }
}
