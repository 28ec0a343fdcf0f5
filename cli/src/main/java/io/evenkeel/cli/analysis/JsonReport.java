package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.internals.Json.Members;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.Weight;
import java.util.Arrays;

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
    return json.add("strategies", analysis.outlooks().stream().map(o -> of(o, analysis)).toList())
        .add("growingKey", analysis.growth() != null)
        .add("verdict", of(analysis.verdict()));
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
