package io.evenkeel.cli.analysis;

import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.Timeline;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.PlanVersion;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Analyses a topic as it is now: its recent traffic beside the older, its plan, and its readers.
 */
public final class TopicAnalyzer {
  /** Reads a source to its end. */
  public interface Reader {
    KeySource.Reading read(KeySource source, Supplier<KeySummary> newSummary, KeySource.Tap tap);
  }

  private final TopicSource topic;
  private final @Nullable List<PlanVersion> versions;
  private final Reader reader;
  private final Consumer<String> notes;

  /** Takes the topic's newest versions, or null if they are not known. */
  public TopicAnalyzer(
      TopicSource topic,
      @Nullable List<PlanVersion> versions,
      Reader reader,
      Consumer<String> notes) {
    this.topic = topic;
    this.versions = versions;
    this.reader = reader;
    this.notes = notes;
  }

  public Analysis analyze(
      Function<KeySource, Analyzer> analyzers, @Nullable Weight weight, NextCommands next) {
    Analyzer analyzer = analyzers.apply(topic);
    KeySource.Reading reading = reader.read(topic, analyzer::newSummary, analyzer);
    Timeline timeline = requireNonNull(reading.timeline());
    Standing standing = versions == null ? null : Standing.of(topic, versions);
    boolean chooses = topic.span().equals(Span.ALL);
    Instant since = chooses ? recentFrom(timeline, standing) : null;
    if (since != null) {
      TopicSource recent = topic.over(new Span(since, null, Long.MAX_VALUE));
      analyzer = analyzers.apply(recent);
      reading = reader.read(recent, analyzer::newSummary, analyzer);
    }
    Analysis keys = analyzer.analyze(reading, weight, next);
    boolean varies = since != null || keys.verdict().isFine();
    TopicFacts facts =
        new TopicFacts(
            timeline,
            since,
            varies ? Burst.of(topic, timeline, analyzer::newSummary) : List.of(),
            standing,
            optional("Whether the topic is compacted", this::isCompacted, false),
            optional("The lag of its readers", () -> GroupLag.of(topic), List.of()));
    return keys.with(facts, new TopicDiagnosis(keys, facts, next).verdict());
  }

  /** From the last change in the traffic or in its placement; null for all of it. */
  public static @Nullable Instant recentFrom(Timeline timeline, @Nullable Standing standing) {
    int column = new Trend(timeline).lastChange();
    Instant change = column == 0 ? null : timeline.start(column);
    Instant plan =
        standing == null || standing.writers() == Standing.Writers.CANNOT_TELL
            ? null
            : standing.followedSince();

    return plan != null && (change == null || plan.isAfter(change)) ? plan : change;
  }

  private boolean isCompacted() {
    try (TopicInspector cluster = TopicInspector.open(ClientSettings.from(topic.config()))) {
      return cluster.isCompacted(topic.name());
    }
  }

  /** Someone who may only read the topic still gets the rest. */
  private <T> T optional(String what, Supplier<T> question, T otherwise) {
    try {
      return question.get();
    } catch (KafkaException e) {
      notes.accept(what + " is left out. " + e.getMessage());
      return otherwise;
    }
  }
}
