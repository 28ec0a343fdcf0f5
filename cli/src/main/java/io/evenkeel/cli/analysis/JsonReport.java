package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.internals.Json.Members;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.PlanVersion;
import java.util.Arrays;
import java.util.OptionalDouble;

/** An analysis for scripts. */
public final class JsonReport {
  private JsonReport() {}

  public static Members of(Analysis analysis) {
    Members json =
        new Members()
            .add("source", analysis.source())
            .add("key", analysis.keys().spec().toString())
            .add("partitions", analysis.partitions())
            .add("measured", analysis.isMeasured())
            .add("keylessRecords", analysis.keys().keyless(Weight.RECORDS))
            .add("weigh", analysis.weighed().name());
    analysis.measures().forEach(measure -> json.add(measure.name(), of(measure)));
    if (analysis.topic() != null) {
      addTopic(json, analysis.topic(), analysis);
    }
    return json.add("strategies", analysis.outlooks().stream().map(o -> of(o, analysis)).toList())
        .add("growingKey", analysis.growth() != null)
        .add("verdict", of(analysis.verdict()));
  }

  private static void addTopic(Members json, TopicFacts topic, Analysis analysis) {
    OptionalDouble older = topic.olderSkew(analysis.weighed().weight);
    Standing standing = topic.standing();
    json.add("since", topic.since() == null ? null : topic.since().toString())
        .add("olderSkew", older.isPresent() ? older.getAsDouble() : null)
        .add("bursts", topic.bursts().stream().map(JsonReport::of).toList())
        .add(
            "plan",
            standing == null
                ? null
                : new Members()
                    .add("version", topic.active().map(PlanVersion::version).orElse(null))
                    .add("writers", standing.writers().id())
                    .add("message", topic.describePlan()))
        .add(
            "groups",
            topic.groups().stream()
                .map(
                    group ->
                        new Members()
                            .add("id", group.id())
                            .add("lag", group.total())
                            .add("lagPerPartition", group.lags())
                            .add("members", group.members()))
                .toList());
  }

  private static Members of(Burst burst) {
    return new Members()
        .add("key", KeyText.row(burst.key()))
        .add("share", burst.share())
        .add("from", burst.from().toString())
        .add("until", burst.until().toString());
  }

  private static Members of(Outlook outlook, Analysis analysis) {
    Members skew = new Members();
    analysis.measures().forEach(measure -> skew.add(measure.name(), outlook.skew(measure)));
    return new Members()
        .add("name", outlook.id())
        .add("skew", skew)
        .add("givesUp", outlook.givesUp());
  }

  private static Members of(Verdict verdict) {
    return new Members()
        .add("cause", verdict.cause().id())
        .add("message", String.join(" ", verdict.paragraphs()))
        .add("next", verdict.next());
  }

  private static Members of(Measure measure) {
    return new Members()
        .add("total", measure.total)
        .add("skew", measure.skew())
        .add("floor", measure.floor())
        .add("perPartition", Arrays.stream(measure.loads).boxed().toList())
        .add("heaviestKeys", measure.heaviest.stream().map(key -> of(key, measure)).toList());
  }

  private static Members of(HeavyKey heavy, Measure measure) {
    return new Members()
        .add("key", KeyText.row(heavy.key()))
        .add("share", measure.share(Measure.estimate(heavy)))
        .add("atLeast", heavy.atLeast())
        .add("atMost", heavy.atMost());
  }
}
