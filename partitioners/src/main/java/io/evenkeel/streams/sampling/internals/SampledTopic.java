package io.evenkeel.streams.sampling.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Resources;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.sample.internals.TopicSummarizer;
import java.util.Map;

/** The topic that a sampler reads. */
final class SampledTopic implements AutoCloseable {
  private final Resources resources = new Resources();
  private final SamplerSettings settings;
  private final String topic;
  private final TopicInspector inspector;
  private final TopicSummarizer summarizer;

  /** Refuses a target that the strategy's plans could not fit, before any time goes into them. */
  SampledTopic(SamplerSettings settings, Map<?, ?> config, String topic) {
    this.settings = settings;
    this.topic = topic;
    try {
      ClientSettings client = ClientSettings.from(config);
      inspector = resources.add(TopicInspector.open(client));
      summarizer =
          resources.add(
              new TopicSummarizer(
                  client,
                  topic,
                  settings.strategy.keySpec(),
                  settings.strategy.subKey().orElse(null),
                  settings.reading()));
      String target = settings.target;
      if (target != null) {
        Plan.kafkaDefault(settings.strategy.partitions())
            .requireFits(target, inspector.partitionCount(target));
      }
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  /** The offsets that each partition holds now. */
  Offsets held() {
    return summarizer.scan().held(inspector.partitionCount(topic));
  }

  /** Summarizes past traffic, and tells the listener how far that has come. */
  KeySample history(Offsets offsets) {
    KeySample sample =
        summarizer.summarize(
            offsets,
            settings.strategy::newSummary,
            settings.listener::onProgress,
            TopicSummarizer.Observer.NONE);
    sample.requireMostlyReadable();
    settings.listener.onProgress(sample.records() + sample.unreadableKeys(), 1);
    return sample;
  }

  KeySample interval(Offsets offsets) {
    return summarizer.summarizeTogether(offsets, settings.strategy::newSummary);
  }

  @Override
  public void close() {
    resources.close();
  }
}
