package io.evenkeel.cli.analysis;

import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.Growth;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the reports show.
 *
 * @param predictedFor the hash that the loads are for; null if they were measured
 * @param measures by records and then, where sizes are known, by bytes
 * @param weighed the measure that plans balance and that the verdict goes by
 * @param outlooks the hash that plans start from comes first
 * @param topic null for a file
 */
public record Analysis(
    String source,
    KeySummary keys,
    @Nullable String predictedFor,
    List<Measure> measures,
    Measure weighed,
    List<Outlook> outlooks,
    @Nullable Growth growth,
    Verdict verdict,
    @Nullable TopicFacts topic) {
  Analysis with(TopicFacts facts, Verdict revised) {
    return new Analysis(
        source, keys, predictedFor, measures, weighed, outlooks, growth, revised, facts);
  }

  /** The skew by this weight or, given none, the worse of the two. */
  public double skew(@Nullable Weight weight) {
    return measures.stream()
        .filter(measure -> weight == null || measure.weight == weight)
        .mapToDouble(Measure::skew)
        .max()
        .orElseThrow();
  }

  Measure records() {
    return measures.get(0);
  }

  int partitions() {
    return records().loads.length;
  }

  boolean isMeasured() {
    return predictedFor == null;
  }

  String placement() {
    return predictedFor == null ? "As written" : "Under " + predictedFor;
  }

  String size() {
    long keyless = keys.keyless(Weight.RECORDS);
    return Text.count(records().total, "record")
        + (topic == null || topic.since() == null ? "" : " since " + Text.time(topic.since()))
        + (keyless > 0 ? " (" + Text.count(keyless) + " with no key)" : "")
        + (measures.size() > 1 ? ", " + Text.bytes(measures.get(1).total) : "")
        + (keys.isExact() ? ", " + Text.count(keys.distinctKeys(), "key") : "")
        + ", "
        + Text.count(partitions(), "partition")
        + (keys.spec().equals(KeySpec.SERIALIZED_KEY) ? "" : ", by " + keys.spec());
  }
}
