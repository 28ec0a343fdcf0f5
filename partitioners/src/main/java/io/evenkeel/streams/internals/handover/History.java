package io.evenkeel.streams.internals.handover;

import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.Transition;
import io.evenkeel.streams.internals.shuffle.Placement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The consecutive versions of a balanced shuffle's plan that have not been pruned. Immutable. The
 * moves into the oldest of them, the floor, are over everywhere.
 */
final class History {
  /**
   * One version.
   *
   * @param checksum tells it from another plan that was published under its number
   * @param sources for each partition, those that give it keys in this version
   * @param targets for each partition, those that it gives keys to
   */
  record Version(
      int number,
      long checksum,
      Placement<?> placement,
      Map<Integer, List<Integer>> sources,
      Map<Integer, List<Integer>> targets) {

    static Version of(int number, long checksum, Placement<?> placement, @Nullable Version before) {
      Map<Integer, List<Integer>> sources = new HashMap<>();
      Map<Integer, List<Integer>> targets = new HashMap<>();
      if (before != null) {
        Plan old = before.placement.plan();
        Plan plan = placement.plan();
        Transition moves = Transition.between(old, plan);
        boolean readsAlike =
            old.keySpec().equals(plan.keySpec())
                && old.formats().equals(plan.formats())
                && old.subKey() == null
                && plan.subKey() == null;
        for (int to = 0; to < plan.partitions(); to++) {
          Set<Integer> from = moves.sourcesOf(to);
          if (!readsAlike) {
            from.addAll(to == UNREADABLE ? Transition.inUse(old) : Set.of(UNREADABLE));
            from.remove(to);
          }
          sources.put(to, List.copyOf(from));
          for (int source : from) {
            targets.computeIfAbsent(source, first -> new ArrayList<>()).add(to);
          }
        }
      }
      return new Version(number, checksum, placement, sources, targets);
    }
  }

  /** A key's arrival at a partition: in which version, and from which old owner. */
  record Move(int version, int from) {}

  /** The owner of the keys that a plan cannot read. */
  private static final int UNREADABLE = 0;

  private final String topic;
  private final List<Version> versions;
  private final int floor;
  private final int partitions;

  /**
   * Takes at least one version, oldest first.
   *
   * @param topicPartitions how many partitions the topic is known to have
   */
  History(String topic, List<Version> versions, int topicPartitions) {
    this.topic = topic;
    this.versions = List.copyOf(versions);
    this.floor = versions.get(0).number();
    this.partitions =
        versions.stream()
            .mapToInt(v -> v.placement().plan().partitions())
            .reduce(topicPartitions, Math::max);
  }

  int floor() {
    return floor;
  }

  int latest() {
    return floor + versions.size() - 1;
  }

  boolean has(int version) {
    return version >= floor && version <= latest();
  }

  Version get(int version) {
    return versions.get(version - floor);
  }

  /** The latest plan. */
  Plan plan() {
    return get(latest()).placement().plan();
  }

  /** How many partitions the topic has, at least. */
  int partitions() {
    return partitions;
  }

  /** Where a sender puts a record. Throws if the latest plan cannot read its key. */
  int place(@Nullable Object key) {
    return get(latest()).placement().partition(topic, key, null, null);
  }

  /**
   * A key may have state from a version that could read it, so one that cannot gives it an owner
   * too.
   */
  int owner(int version, Object key) {
    try {
      return get(version).placement().partition(topic, key, null, null);
    } catch (KeyException unreadable) {
      return UNREADABLE;
    }
  }

  List<Integer> sources(int version, int partition) {
    return get(version).sources().getOrDefault(partition, List.of());
  }

  List<Integer> targets(int version, int partition) {
    return get(version).targets().getOrDefault(partition, List.of());
  }

  /**
   * The move that brought a key to its owner in this version, unless it was there in an earlier one
   * already.
   */
  @Nullable Move arrival(Object key, int owner, int version, int earlier) {
    for (int move = version; move > Math.max(earlier, floor); move--) {
      int before = owner(move - 1, key);
      if (before != owner) {
        return new Move(move, before);
      }
    }
    return null;
  }
}
