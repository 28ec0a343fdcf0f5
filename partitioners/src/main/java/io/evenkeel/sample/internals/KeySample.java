package io.evenkeel.sample.internals;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.RecordView;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.util.Optional;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * The keys of some records, and a count of the unreadable keys: those that do not fit the key spec.
 * Not thread-safe.
 *
 * <p>The rule wherever a topic or a stream is sampled: an unreadable key is left out and reported,
 * with the offset of the first. If they are the majority, the sample is refused.
 */
public final class KeySample {
  private static final int MAX_PROBLEM_LENGTH = 1_000;

  private final KeySummary summary;
  private long unreadableKeys;
  private String firstProblem;

  public KeySample(KeySummary summary) {
    this(summary, 0, "");
  }

  public KeySample(KeySummary summary, long unreadableKeys, String firstProblem) {
    this.summary = summary;
    this.unreadableKeys = unreadableKeys;
    this.firstProblem = firstProblem;
  }

  public KeySummary summary() {
    return summary;
  }

  /** How many records the summary holds. */
  public long records() {
    return summary.total(Weight.RECORDS);
  }

  public long unreadableKeys() {
    return unreadableKeys;
  }

  /** Where the first unreadable key was and what was wrong with it; empty if there is none. */
  public String firstProblem() {
    return firstProblem;
  }

  public boolean isEmpty() {
    return records() == 0 && unreadableKeys == 0;
  }

  /** A record's sub-key; null if it has none that can be read, which only a spread key needs. */
  public static @Nullable Key subKeyOf(@Nullable KeyReader subKeys, RecordView record) {
    try {
      return subKeys == null ? null : subKeys.read(record);
    } catch (KeyException | SerializationException unreadable) {
      return null;
    }
  }

  public void addUnreadable(String topic, int partition, long offset, RuntimeException reason) {
    if (unreadableKeys++ == 0) {
      String problem =
          "%s, partition %d, offset %d: %s"
              .formatted(
                  topic,
                  partition,
                  offset,
                  reason instanceof KeyException ? reason.getMessage() : reason);
      firstProblem = problem.substring(0, Math.min(problem.length(), MAX_PROBLEM_LENGTH));
    }
  }

  /** Adds the other's records, as unreadable if their keys have other types than those here. */
  public void merge(KeySample other) {
    try {
      summary.merge(other.summary);
    } catch (KeyException e) {
      addUnreadable(other.records(), String.valueOf(e.getMessage()));
    }
    addUnreadable(other.unreadableKeys, other.firstProblem);
  }

  /** Whether most records were read, so that a plan for them is a plan for the traffic. */
  public boolean isMostlyReadable() {
    return unreadableKeys <= records();
  }

  /** Throws {@link KeyException} unless most keys were readable. */
  public void requireMostlyReadable() {
    if (!isMostlyReadable()) {
      throw new KeyException(describeUnreadable().orElseThrow());
    }
  }

  public Optional<String> describeUnreadable() {
    return unreadableKeys == 0
        ? Optional.empty()
        : Optional.of(
            "%d of %d records do not fit the key spec \"%s\", so %s. The first: %s"
                .formatted(
                    unreadableKeys,
                    unreadableKeys + records(),
                    summary.spec(),
                    isMostlyReadable() ? "the sample leaves them out" : "no plan is made from them",
                    firstProblem));
  }

  private void addUnreadable(long count, String problem) {
    if (unreadableKeys == 0 && count > 0) {
      firstProblem = problem;
    }
    unreadableKeys += count;
  }
}
