package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Standing;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Column;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.writers.PlacementEvidence;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What it would do to a topic's traffic to give it a plan.
 *
 * @param before the plan that it replaces; null to go by where the topic's records lie
 * @param madeFor the traffic that the new plan came from, if the plan topic says
 */
record PlanChange(String target, @Nullable Plan before, Plan after, Provenance madeFor) {
  static final String HELP =
      "What would move is measured on --topic or --file; or else on the traffic that a sampler made the plan for; or else on the target's recent records.";

  /** Enough for a summary to judge a hash that it was not made for. */
  private static final int FINE_PARTITIONS = 256;

  /** Someone who may not read the target, or cannot decode it, may still change its plan. */
  void print(SourceOptions traffic, Console console) {
    try {
      Plan from = before;
      if (from == null) {
        from = adopted(traffic, console);
      } else {
        console.print(PlanText.fromAndTo(from, after));
      }
      if (before != null
          && before.placesAlike(after)
          && !before.formats().equals(after.formats())) {
        PlacementEvidence seen =
            Standing.evidence(
                traffic.openTopic(target, Span.ALL, after, console),
                after,
                new Span(null, null, PlacementEvidence.NEWEST));
        console.say(
            "Read in the new format, %s of the newest %s belong elsewhere."
                .formatted(
                    Text.percent(seen.misplacedShare()), Text.count(seen.keyed(), "record")));
      } else if (from != null && from.placesAlike(after)) {
        console.say(before == null ? "No key moves." : "No key moves, if writers follow the plan.");
      } else if (from != null) {
        measure(from, traffic, console);
      }
    } catch (BadInputException | KeyException | PlanException | KafkaException e) {
      if (traffic.isGiven()) {
        throw e;
      }
      console.note("Cannot measure what would move. " + e.getMessage());
    }
  }

  /** The plan by which the target's records lie; null if there is none, or nothing to compare. */
  private @Nullable Plan adopted(SourceOptions traffic, Console console) {
    TopicSource topic = traffic.openTopic(target, Span.ALL, after, console);
    PlacementEvidence seen =
        Standing.evidence(topic, after, new Span(null, null, PlacementEvidence.NEWEST));
    Standing standing = Standing.of(topic, List.of());
    Plan from = standing.placement();
    if (seen.keyed() > 0
        && seen.misplacedShare() == 0
        && seen.unreadable() == 0
        && !seen.hasUnprovenRule(seen.records() < PlacementEvidence.NEWEST)) {
      console.say("To   " + after);
      console.say(
          "The newest %s of %s already lie where it puts them."
              .formatted(Text.count(seen.keyed(), "record"), target));
      return after;
    } else if (seen.keyed() + seen.unreadable() == 0) {
      console.say("To   " + after);
      console.say(target + " holds no record with a key.");
      return traffic.isGiven() || madeFor.source() != null
          ? Plan.kafkaDefault(topic.partitions())
          : null;
    } else if (from == null) {
      console.say("To   " + after);
      console.say(
          "Of the newest %s of %s, %s lie elsewhere than it puts them. %s"
              .formatted(
                  Text.count(seen.keyed(), "record"),
                  target,
                  Text.percent(seen.misplacedShare()),
                  standing.finding()));
    } else {
      console.print(PlanText.fromAndTo(from, after));
    }
    return from;
  }

  private void measure(Plan from, SourceOptions traffic, Console console) {
    Strategy plain = strategy(from, traffic);
    Strategy strategy = after.subKey() == null ? plain : plain.withSubKey(after.subKey());
    String source = madeFor.source();
    Span span =
        source == null
            ? RecentTraffic.NEWEST
            : new Span(
                madeFor.since(),
                null,
                madeFor.since() == null ? Long.MAX_VALUE : RecentTraffic.NEWEST.last());
    try (KeySource keys =
        traffic.openOr(
            Objects.requireNonNullElse(source, target),
            span,
            strategy,
            after.withFormats(after.formats().or(from.formats())),
            console)) {
      RecentTraffic.read(keys, strategy, console).print(from, after, console);
    }
  }

  /** A strategy whose summary holds the columns of both plans. */
  private Strategy strategy(Plan from, SourceOptions traffic) {
    Strategy fine = Strategy.range(Math.max(FINE_PARTITIONS, after.partitions()));
    if (traffic.keys.spec != null) {
      return fine.withKey(traffic.keys.spec);
    }
    if (from.keySpec().equals(after.keySpec()) && after.base() instanceof Base.Hash) {
      return Strategy.hash(after.partitions()).from(after);
    }
    List<Column> columns = new ArrayList<>(after.keySpec().columns());
    for (Column column : from.keySpec().columns()) {
      boolean inFile = traffic.file == null || !column.path().isEmpty();
      if (inFile && columns.stream().noneMatch(known -> known.name().equals(column.name()))) {
        columns.add(column);
      }
    }
    return fine.withKey(new KeySpec(columns));
  }
}
