package io.evenkeel.cli.analysis;

import static io.evenkeel.cli.terminal.Text.ratio;
import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.analysis.Verdict.Cause;
import io.evenkeel.cli.source.FrameCensus;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.plan.internals.Transition;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.planner.Rebalancer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Adds time, the plan and the readers to a {@link Diagnosis}, and picks the cure that moves least.
 */
final class TopicDiagnosis {
  private static final int BURSTS_LISTED = 12;
  private static final int KEYS_EXAMINED = 1000;

  /** With less lag than this for each partition, a group is keeping up. */
  private static final int LAG_TO_NOTE = 100;

  private final Analysis analysis;
  private final TopicFacts facts;
  private final NextCommands commands;
  private final Measure measure;
  private final int partitions;
  private final List<String> paragraphs = new ArrayList<>();

  TopicDiagnosis(Analysis analysis, TopicFacts facts, NextCommands commands) {
    this.analysis = analysis;
    this.facts = facts;
    this.commands = commands;
    this.measure = analysis.weighed();
    this.partitions = analysis.partitions();
  }

  Verdict verdict() {
    Verdict usual = analysis.verdict();
    Standing standing = facts.standing();
    if (usual.cause() == Cause.EMPTY || !analysis.isMeasured()) {
      return usual;
    }
    facts
        .olderSkew(measure.weight)
        .ifPresent(
            older ->
                say(
                    "Since %s the skew is %s; before that it was %s."
                        .formatted(
                            Text.time(requireNonNull(facts.since())),
                            ratio(measure.skew()),
                            ratio(older))));
    noteSchemaIds();
    Plan active = facts.active().isEmpty() || standing == null ? null : standing.placement();
    if (active != null && facts.compacted() && !active.keepsKeysWhole()) {
      say(
          "The topic is compacted, but its plan splits keys, so a deleted key can keep a value. Turn compaction off, or copy the topic to one that keeps keys whole.");
      return verdict(Cause.UNSAFE_PLAN, null);
    } else if (standing != null && standing.writers() == Standing.Writers.BYPASS) {
      say(
          standing.finding()
              + " A record that names its partition never reaches a partitioner, as with Spring Cloud Stream's partition-key-expression. Otherwise a producer lacks PlanPartitioner, or this topic in evenkeel.topics. No plan helps until that is mended.");
      return verdict(Cause.BYPASSED, commands.audit());
    }
    Plan start = standing == null ? null : standing.placement();
    KeySpec read = analysis.keys().spec().untypedAsString();
    boolean curable =
        start != null
            && Rekey.fillTypes(
                    start.keySpec(),
                    i -> i < read.columns().size() ? read.columns().get(i).type() : null)
                .equals(read);
    if (active != null && active.partitions() < partitions) {
      say(
          "The topic has grown to %d partitions, and its plan uses %d."
              .formatted(partitions, active.partitions()));
    }
    boolean even = active == null ? measure.isEven() : isEvenUnder(active);
    List<Key> inTurn = burstsInTurn(start);
    if (inTurn.size() > 1 || (even && !inTurn.isEmpty() && currentBursts().size() > 1)) {
      say("These keys are hot in turn: " + describe(currentBursts()) + ".");
      return curable
          ? cure(Cause.BURSTS, requireNonNull(start), inTurn)
          : verdict(Cause.BURSTS, null);
    } else if (even) {
      return even(active);
    } else if (active != null
        && curable
        && requireNonNull(standing).writers() == Standing.Writers.CANNOT_TELL
        && skewUnder(active) <= Skew.EVEN) {
      say(
          "These records are older than the active plan, which would give them a skew of %s. Analyse again once more are written."
              .formatted(ratio(skewUnder(active))));
      return verdict(Cause.TOO_EARLY, null);
    }
    return uneven(usual, active, curable ? start : null);
  }

  private void noteSchemaIds() {
    FrameCensus frames = new FrameCensus();
    if (analysis.keys().spec().equals(KeySpec.SERIALIZED_KEY)) {
      analysis
          .keys()
          .heaviest(Weight.RECORDS, KEYS_EXAMINED)
          .forEach(heavy -> frames.add((byte[]) requireNonNull(StoredKey.value(heavy.key(), 0))));
    }
    if (frames.ids().size() > 1) {
      say(
          "The keys carry several schema ids: %s. The id is hashed too, so one key may lie, and be counted, once for each. 'evenkeel audit' tells."
              .formatted(frames.ids()));
    }
  }

  private Verdict uneven(Verdict usual, @Nullable Plan active, @Nullable Plan start) {
    boolean ofKeys =
        Set.of(Cause.HOT_KEY, Cause.TOO_FEW_KEYS, Cause.COLLISIONS).contains(usual.cause());
    if (start == null || usual.cause() == Cause.NO_KEYS || (!ofKeys && active == null)) {
      usual.paragraphs().forEach(this::say);
      Plan placement = facts.standing() == null ? null : facts.standing().placement();
      if (usual.cause() == Cause.HOT_KEY
          && placement != null
          && !facts.compacted()
          && placement.keySpec().equals(KeySpec.SERIALIZED_KEY)
          && analysis.keys().spec().readsKeyOnly()) {
        say("Without --allow-moves the command only previews.");
        return verdict(
            usual.cause(),
            commands.rebalance(
                Rebalancer.hotKeys(analysis.keys(), measure.weight, partitions),
                placement.sharedPartitions().size(),
                null,
                measure.weight));
      }
      boolean unknownWriter = facts.standing() != null && placement == null;
      return verdict(
          usual.cause(),
          unknownWriter ? commands.audit() : facts.compacted() && ofKeys ? null : usual.next());
    }
    List<Key> hot =
        Rebalancer.hotKeys(analysis.keys(), measure.weight, partitions).stream()
            .filter(key -> isWhole(start, key))
            .toList();
    if (usual.cause() == Cause.HOT_KEY && !hot.isEmpty()) {
      say(usual.paragraphs().get(0));
      return cure(Cause.HOT_KEY, start, hot);
    }
    say(active != null ? "The plan no longer fits the traffic." : usual.paragraphs().get(0));
    return cure(active != null ? Cause.STALE_PLAN : usual.cause(), start, List.of());
  }

  /** Spreading the hot keys moves no other, so that is chosen wherever it does most of the good. */
  private Verdict cure(Cause cause, Plan start, List<Key> hot) {
    if (facts.compacted()) {
      say(
          "The topic is compacted, so no key can move. Plan a new topic, and copy the records there.");
      return verdict(cause, null);
    }
    boolean ordered =
        facts
            .active()
            .filter(
                version ->
                    version.keepsOrder() || facts.groups().stream().anyMatch(GroupLag::ordered))
            .isPresent();
    if (ordered) {
      say(
          "Its readers need order, so a hot key gets a partition of its own, and no other key waits. Without --keep-order the command only previews.");
      return verdict(
          cause,
          commands.rebalanceInOrder(
              Math.max(partitions, Transition.inUse(start).size() + hot.size())));
    }
    Plan spread = start;
    for (Key key : hot) {
      spread = Amendments.spread(spread, key, null, analysis.keys(), measure.weight);
    }
    Plan balanced = Amendments.balanced(start, partitions, analysis.keys(), measure.weight);
    boolean spreadWillDo =
        !hot.isEmpty()
            && (cause == Cause.BURSTS
                || skewUnder(spread) <= Math.max(Skew.EVEN, Skew.EVEN * skewUnder(balanced)));
    Plan plan = spreadWillDo ? spread : balanced;
    if (cause != Cause.BURSTS && skewUnder(plan) > 0.95 * measure.skew()) {
      say(
          "Moving keys would give %s, which is no better.%s"
              .formatted(
                  ratio(skewUnder(plan)),
                  start.subKey() == null
                      ? ""
                      : " The sub-key " + start.subKey() + " may have too few values."));
      return verdict(cause, null);
    }
    PlanDiff diff = PlanDiff.between(start, plan, analysis.keys(), measure.weight);
    say(
        spreadWillDo
            ? "Spreading %s gives %s, and moves no other key."
                .formatted(hot.size() == 1 ? "it" : "them", ratio(diff.skewAfter()))
            : "Moving %s of the %s gives %s."
                .formatted(
                    Text.percent(diff.movedShare()), measure.name(), ratio(diff.skewAfter())));
    say(
        spreadWillDo && plan.subKey() == null
            ? "A spread key loses its order, and readers that keep state by key will see it in parts. --sub-key keeps order within it. Without --allow-moves the command only previews."
            : "A key that moves leaves its order and its state behind. Without --allow-moves the command only previews.");
    if (facts.active().isEmpty()) {
      say(
          "It takes effect in producers that have PlanPartitioner and this topic in evenkeel.topics.");
    }
    return verdict(
        cause,
        commands.rebalance(
            spreadWillDo ? hot : List.of(),
            start.sharedPartitions().size(),
            facts.since(),
            measure.weight));
  }

  private Verdict even(@Nullable Plan active) {
    Outlook plain = analysis.outlooks().get(0);
    if (active == null) {
      boolean always =
          facts.since() == null
              && facts.bursts().isEmpty()
              && facts.standing() != null
              && facts.active().isEmpty();
      say(
          "The fullest holds %s times the mean%s."
              .formatted(
                  ratio(measure.skew()),
                  always && plain.skew(measure) <= Skew.EVEN ? ", so Evenkeel is not needed" : ""));
    } else {
      say(
          "Under its plan the skew is %s%s. %s would give %s."
              .formatted(
                  ratio(measure.skew()),
                  active.sharedPartitions().size() < active.partitions()
                      ? ", and only isolated keys stand out"
                      : measure.isEven() ? "" : ", which so few records show by chance",
                  plain.name(),
                  ratio(plain.skew(measure))));
    }
    if (!facts.bursts().isEmpty()) {
      say("Hot earlier: " + describe(facts.bursts()) + ".");
    }
    for (GroupLag group : facts.groups()) {
      double skew = group.memberSkew(measure.loads);
      if (skew > Skew.EVEN && group.total() > (long) LAG_TO_NOTE * partitions && measure.isEven()) {
        say(
            "The group %s lags by %s, and its busiest member gets %s times the mean, since %d members share %d partitions. Change their number to one that divides the partitions."
                .formatted(
                    group.id(),
                    Text.count(group.total(), "offset"),
                    ratio(skew),
                    group.members().size(),
                    partitions));
        return verdict(Cause.UNEVEN_CONSUMERS, null);
      }
    }
    return verdict(Cause.EVEN, null);
  }

  /** An isolated key is meant to stand out, so only the other partitions are compared. */
  private boolean isEvenUnder(Plan plan) {
    Set<Integer> shared = Set.copyOf(plan.sharedPartitions());
    long[] loads =
        IntStream.range(0, partitions)
            .filter(p -> p >= plan.partitions() || shared.contains(p))
            .mapToLong(p -> measure.loads[p])
            .toArray();
    return Skew.of(loads)
        <= Math.max(Skew.EVEN, Skew.byChance(loads.length, analysis.records().total));
  }

  private List<Burst> currentBursts() {
    return facts.bursts().stream().filter(Burst::current).toList();
  }

  /** The keys of the current bursts that the plan has not dealt with. */
  private List<Key> burstsInTurn(@Nullable Plan plan) {
    boolean takeTurns = currentBursts().stream().map(Burst::from).distinct().count() > 1;
    return currentBursts().stream()
        .map(Burst::key)
        .filter(key -> takeTurns && (plan == null || isWhole(plan, key)))
        .toList();
  }

  private static boolean isWhole(Plan plan, Key key) {
    return plan.rules().stream()
        .noneMatch(rule -> rule.key().equals(key) && rule.kind() != Rule.Kind.PIN);
  }

  private double skewUnder(Plan plan) {
    return Skew.of(analysis.keys().loads(plan, measure.weight), partitions);
  }

  private static String describe(List<Burst> bursts) {
    return bursts.stream()
            .limit(BURSTS_LISTED)
            .map(
                burst ->
                    "“%s” with %s until %s"
                        .formatted(
                            KeyText.shown(burst.key()),
                            Text.percent(burst.share()),
                            Text.time(burst.until())))
            .collect(Collectors.joining(", "))
        + (bursts.size() > BURSTS_LISTED
            ? " and " + (bursts.size() - BURSTS_LISTED) + " more"
            : "");
  }

  private Verdict verdict(Cause cause, @Nullable String next) {
    if (analysis.growth() != null && !paragraphs.contains(Text.safe(analysis.growth().advice()))) {
      say(analysis.growth().advice());
    }
    return new Verdict(cause, List.copyOf(paragraphs), next);
  }

  private void say(String paragraph) {
    paragraphs.add(Text.safe(paragraph));
  }
}
