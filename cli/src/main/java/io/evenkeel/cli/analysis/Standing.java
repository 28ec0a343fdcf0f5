package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.writers.CandidateRules;
import io.evenkeel.topic.internals.writers.PlacementEvidence;
import io.evenkeel.topic.internals.writers.PlacementRule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/**
 * Which plan a topic has, and whether its newest records show that the writers follow it.
 *
 * @param placement the active plan or, with none, the plan that places keys where they lie
 * @param finding what the records show, as sentences
 * @param followedSince when the active plan came into force, if older records lie otherwise
 */
public record Standing(
    @Nullable PlanVersion active,
    @Nullable Plan placement,
    Writers writers,
    String finding,
    @Nullable Instant followedSince) {
  /** How long producers may take to go over to a version. */
  public static final Duration TAKE_UP = Duration.ofSeconds(2);

  private static final long RECORDS = 50_000;

  /** What the writers do with the active plan. */
  public enum Writers {
    NO_PLAN,
    FOLLOW,
    BYPASS,
    CANNOT_TELL;

    String id() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Takes the topic's newest versions, lowest first. */
  public static Standing of(TopicSource topic, List<PlanVersion> versions) {
    PlanVersion active = versions.isEmpty() ? null : versions.get(versions.size() - 1);
    if (active == null) {
      return withNoPlan(topic);
    } else if (active.problem().isPresent()) {
      return new Standing(
          active, null, Writers.CANNOT_TELL, "It cannot be read: " + active.problem().get(), null);
    }
    Plan plan = active.plan();
    PlacementEvidence newest = evidence(topic, plan, new Span(null, null, RECORDS));
    if (newest.misplacedShare() == 0) {
      // On a busy topic, the records that lay otherwise may be only seconds older than these.
      boolean filled =
          newest.records() * 2 > RECORDS
              && evidence(topic, plan, new Span(null, active.publishedAt(), RECORDS))
                      .misplacedShare()
                  > 0;
      return judged(active, newest, filled ? active.publishedAt() : null);
    }
    Instant published = active.publishedAt();
    PlacementEvidence since = evidence(topic, plan, new Span(published, null, RECORDS));
    if (since.misplacedShare() > 0
        && versions.size() > 1
        && versions.get(versions.size() - 2).problem().isEmpty()) {
      Plan before = versions.get(versions.size() - 2).plan();
      // If each record may have been placed by one of the two, the writers may have been late.
      if (since.misplacedShare()
              + evidence(topic, before, new Span(published, null, RECORDS)).misplacedShare()
          <= 1) {
        published = published.plus(TAKE_UP);
        since = evidence(topic, plan, new Span(published, null, RECORDS));
      }
    }
    return since.records() == 0
        ? new Standing(
            active,
            plan,
            Writers.CANNOT_TELL,
            "Nothing has been written since, so it cannot be told whether writers follow it.",
            published)
        : judged(active, since, published);
  }

  /** What some records that were written under a version show. */
  public static Standing judged(
      PlanVersion active, PlacementEvidence seen, @Nullable Instant since) {
    Plan plan = active.plan();
    if (seen.misplacedShare() > 0) {
      String writer =
          seen.writer().map(rule -> " They lie by " + rule.description() + ".").orElse("");
      return new Standing(
          active,
          plan,
          Writers.BYPASS,
          "Writers do not follow it: %s of the newest %s lie elsewhere.%s"
              .formatted(
                  Text.percent(seen.misplacedShare()), Text.count(seen.keyed(), "record"), writer),
          since);
    } else if (seen.keyed() == 0) {
      return new Standing(
          active,
          plan,
          Writers.CANNOT_TELL,
          "No record shows whether writers follow it. " + seen.example().orElse(""),
          since);
    }
    boolean isPlain = plan.placesAlike(Plan.kafkaDefault(seen.partitions()));
    return new Standing(
        active,
        plan,
        Writers.FOLLOW,
        "The newest %s lie where it puts them%s."
            .formatted(
                Text.count(seen.keyed(), "record"),
                isPlain ? ", as they would under Kafka's default" : ""),
        since);
  }

  /** What the records in a span show about a plan. */
  public static PlacementEvidence evidence(TopicSource topic, Plan plan, Span span) {
    return evidence(topic, plan, scan -> span.resolve(scan, topic.partitions()));
  }

  public static PlacementEvidence evidence(
      TopicSource topic, Plan plan, Function<TopicScan, Offsets> where) {
    try (Deserializers deserializers = new Deserializers(topic.config());
        TopicScan scan =
            new TopicScan(
                ClientSettings.from(topic.config()),
                topic.name(),
                IsolationLevel.READ_COMMITTED,
                PlacementEvidence.needsValues(plan))) {
      PlacementEvidence seen =
          new PlacementEvidence(
              plan, null, topic.partitions(), deserializers.decoding(plan.formats()));
      scan.read(where.apply(scan), Progress.NONE, seen);
      return seen;
    }
  }

  private static Standing withNoPlan(TopicSource topic) {
    Plan usual = Plan.kafkaDefault(topic.partitions());
    PlacementEvidence seen = evidence(topic, usual, new Span(null, null, RECORDS));
    Optional<Standing> byColumns =
        seen.keyed() > 0 && seen.misplacedShare() == 0 ? Optional.empty() : byColumns(topic);
    if (byColumns.isPresent()) {
      return byColumns.get();
    } else if (seen.misplacedShare() == 0) {
      return new Standing(
          null,
          usual,
          Writers.NO_PLAN,
          seen.keyed() == 0 ? "" : "Its keys lie as Kafka's default puts them.",
          null);
    }
    return new Standing(
        null,
        seen.writer().map(PlacementRule::adoption).orElse(null),
        Writers.NO_PLAN,
        seen.describeWriter(),
        null);
  }

  /** An application's own partitioner may hash just the columns that are asked about. */
  private static Optional<Standing> byColumns(TopicSource topic) {
    KeySpec spec = topic.keySpec();
    List<KeyHash> hashes =
        List.of(KeyHash.KAFKA, KeyHash.SQL, KeyHash.RDD, KeyHash.CRC32, KeyHash.FNV1A);
    for (int rank = 0; rank < hashes.size() && !spec.equals(KeySpec.SERIALIZED_KEY); rank++) {
      try {
        Plan plan =
            Plan.hash(hashes.get(rank), spec, topic.partitions())
                .withFormats(topic.formats().usedBy(spec, null));
        PlacementEvidence seen = evidence(topic, plan, new Span(null, null, RECORDS));
        if (seen.misplacedShare() == 0
            && CandidateRules.isBeyondChance(
                seen.distinctKeys(), seen.distinctKeys(), topic.partitions(), rank)) {
          return Optional.of(
              new Standing(
                  null,
                  plan,
                  Writers.NO_PLAN,
                  "Its records lie by %s of %s.".formatted(Hashes.describe(hashes.get(rank)), spec),
                  null));
        }
      } catch (PlanException notForThisSpec) {
        // The next hash may take it.
      }
    }
    return Optional.empty();
  }
}
