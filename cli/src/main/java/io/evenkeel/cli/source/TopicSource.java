package io.evenkeel.cli.source;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Progress;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.sample.internals.TopicSummarizer;
import java.util.Map;
import java.util.function.Supplier;

/** The keys of a part of a topic. */
public record TopicSource(
    String name, int partitions, Span span, KeySpec keySpec, Map<String, Object> config)
    implements KeySource {
  @Override
  public boolean hasSizes() {
    return true;
  }

  @Override
  public boolean isInTimeOrder() {
    return true;
  }

  @Override
  public Reading read(Supplier<KeySummary> newSummary, Tap tap, Progress progress) {
    Placed placed = new Placed(new long[partitions], new long[partitions]);
    try (Deserializers deserializers = new Deserializers(config);
        TopicSummarizer summarizer =
            new TopicSummarizer(
                ClientSettings.from(config), name, keySpec, deserializers.decoding())) {
      KeySample sample =
          summarizer.summarize(
              span.resolve(summarizer.scan(), partitions),
              newSummary,
              progress,
              (partition, key, bytes) -> {
                placed.records()[partition]++;
                placed.bytes()[partition] += bytes;
                if (key != null) {
                  tap.add(key, 1, bytes);
                }
              });
      sample.requireMostlyReadable();
      return new Reading(sample.summary(), placed, sample.describeUnreadable().stream().toList());
    }
  }

  /** Leaves out the settings, which may hold passwords. */
  @Override
  public String toString() {
    return name;
  }
}
