package io.evenkeel.topic;

import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.PlanJson;
import io.evenkeel.topic.internals.RecordKey;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One numbered version in the plan topic.
 *
 * <p>A record that this release cannot read is a version all the same. Skipping it would put an
 * older plan in force here while a newer release follows the record.
 */
public final class PlanVersion {
  private final String name;
  private final int version;
  private final Instant publishedAt;
  private final @Nullable Plan plan;
  private final @Nullable String problem;
  private final List<Long> endOffsets;

  private PlanVersion(
      String name,
      int version,
      Instant publishedAt,
      @Nullable Plan plan,
      List<Long> endOffsets,
      @Nullable String problem) {
    this.endOffsets = endOffsets;
    this.name = name;
    this.version = version;
    this.publishedAt = publishedAt;
    this.plan = plan;
    this.problem = problem;
  }

  /** The version that a record of the plan topic holds. A value that is no plan is its problem. */
  public static PlanVersion parse(String name, int version, Instant publishedAt, byte[] value) {
    try {
      PlanJson.Stored stored = PlanJson.readStored(value);
      return new PlanVersion(name, version, publishedAt, stored.plan(), stored.keepOrder(), null);
    } catch (IllegalArgumentException e) {
      return new PlanVersion(
          name, version, publishedAt, null, List.of(), String.valueOf(e.getMessage()));
    }
  }

  /** The name that it was published under: the governed topic, unless it is a pinned copy. */
  public String name() {
    return name;
  }

  /** Its number, from 1. */
  public int version() {
    return version;
  }

  /** The timestamp of its record. */
  public Instant publishedAt() {
    return publishedAt;
  }

  /**
   * Its plan.
   *
   * @throws PlanTopicException if there is a {@link #problem}
   */
  public Plan plan() {
    if (plan == null) {
      throw new PlanTopicException(
          ("Cannot read %s: %s If a newer Evenkeel published it, upgrade this one; otherwise"
                  + " apply a plan or roll back, with --allow-moves.")
              .formatted(this, problem));
    }
    return plan;
  }

  /** Whether producers must go over to it in order, as after {@link Moves#KEEP_ORDER}. */
  public boolean keepsOrder() {
    return !endOffsets.isEmpty();
  }

  /**
   * Where each partition of the topic ended when a version that {@link #keepsOrder} was published;
   * otherwise empty.
   */
  public List<Long> endOffsets() {
    return endOffsets;
  }

  /** Why the record cannot be read, if it is corrupt, too large or in a newer format. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlanVersion that
        && name.equals(that.name)
        && version == that.version
        && publishedAt.equals(that.publishedAt)
        && Objects.equals(plan, that.plan)
        && endOffsets.equals(that.endOffsets)
        && Objects.equals(problem, that.problem);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, version, publishedAt);
  }

  @Override
  public String toString() {
    return (version == RecordKey.PROPOSAL ? "the proposal" : "version " + version)
        + " of plan "
        + name;
  }
}
