package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The application's commits, and the end offsets of its topics a moment later. So whatever a task
 * had written when it made one of these commits lies below these ends.
 *
 * @param time on the wall clock, between the two
 * @param topics the partitions of each, under its name in the topology
 */
public record OffsetSnapshot(long time, Map<String, List<Partition>> topics) {
  /**
   * One input of one task.
   *
   * @param position below which the task has committed every record
   * @param metadata what it committed with that
   */
  public record Partition(long position, long end, Map<String, Long> metadata) {}

  public List<Partition> partitions(String topic) {
    return topics.getOrDefault(topic, List.of());
  }

  public Stream<String> topicsOf(Node source) {
    return topics.keySet().stream().filter(source::reads);
  }

  /** How many tasks read these sources. */
  public int tasks(List<Node> sources) {
    return sources.stream()
        .flatMap(this::topicsOf)
        .mapToInt(t -> partitions(t).size())
        .max()
        .orElse(0);
  }

  /** What a task has committed under a key: a value for each input partition that has one. */
  public LongStream entries(List<Node> sources, int task, String key) {
    return sources.stream()
        .flatMap(this::topicsOf)
        .map(this::partitions)
        .filter(partitions -> task < partitions.size())
        .map(partitions -> partitions.get(task).metadata().get(key))
        .filter(Objects::nonNull)
        .mapToLong(Long::longValue);
  }

  /** A number that grows with every write to these topics. */
  long written(Stream<String> names) {
    return names.flatMap(topic -> partitions(topic).stream()).mapToLong(Partition::end).sum();
  }
}
