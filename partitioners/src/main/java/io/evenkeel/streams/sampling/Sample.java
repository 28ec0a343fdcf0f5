package io.evenkeel.streams.sampling;

import io.evenkeel.key.KeyException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.Optional;

/** The keys of some records, and a count of those whose keys could not be read. Not thread-safe. */
final class Sample {
  private static final int MAX_PROBLEM_LENGTH = 1_000;

  private final KeySummary summary;
  private long misfits;
  private String firstProblem;

  Sample(Strategy strategy) {
    this(strategy.newSummary(), 0, "");
  }

  Sample(KeySummary summary, long misfits, String firstProblem) {
    this.summary = summary;
    this.misfits = misfits;
    this.firstProblem = firstProblem;
  }

  KeySummary summary() {
    return summary;
  }

  /** How many records the summary holds. */
  long records() {
    return summary.total(Weight.RECORDS);
  }

  long misfits() {
    return misfits;
  }

  /** Where the first misfit was and what was wrong with it; empty if there is none. */
  String firstProblem() {
    return firstProblem;
  }

  boolean isEmpty() {
    return records() == 0 && misfits == 0;
  }

  void addMisfit(String topic, int partition, long offset, RuntimeException reason) {
    if (misfits++ == 0) {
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

  /** Adds the other's records, as misfits if their keys have other types than those here. */
  void merge(Sample other) {
    try {
      summary.merge(other.summary);
    } catch (KeyException e) {
      addMisfits(other.records(), String.valueOf(e.getMessage()));
    }
    addMisfits(other.misfits, other.firstProblem);
  }

  /** Whether most records were read, so that a plan for them is a plan for the traffic. */
  boolean mostlyFits() {
    return misfits <= records();
  }

  Optional<String> describeMisfits() {
    return misfits == 0
        ? Optional.empty()
        : Optional.of(
            "%d of %d records do not fit the key spec \"%s\", so %s. The first: %s"
                .formatted(
                    misfits,
                    misfits + records(),
                    summary.spec(),
                    mostlyFits() ? "the sample leaves them out" : "no plan is made from them",
                    firstProblem));
  }

  private void addMisfits(long count, String problem) {
    if (misfits == 0 && count > 0) {
      firstProblem = problem;
    }
    misfits += count;
  }
}
