package io.evenkeel.consumer;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps the partitions that the user has paused apart from those that are held. Kafka's consumer
 * pauses both.
 */
final class Pauses {
  private final Consumer<Collection<TopicPartition>> pause;
  private final Consumer<Collection<TopicPartition>> resume;
  private final Supplier<Set<TopicPartition>> paused;

  /** The held partitions, and whether the user has paused each too. */
  private final Map<TopicPartition, Boolean> held = new HashMap<>();

  Pauses(
      Consumer<Collection<TopicPartition>> pause,
      Consumer<Collection<TopicPartition>> resume,
      Supplier<Set<TopicPartition>> paused) {
    this.pause = pause;
    this.resume = resume;
    this.paused = paused;
  }

  void pause(Collection<TopicPartition> partitions) {
    pause.accept(partitions);
    partitions.forEach(partition -> held.replace(partition, true));
  }

  void resume(Collection<TopicPartition> partitions) {
    resume.accept(partitions.stream().filter(partition -> !isHeld(partition)).toList());
    partitions.forEach(partition -> held.replace(partition, false));
  }

  Set<TopicPartition> byUser() {
    return paused.get().stream()
        .filter(partition -> held.getOrDefault(partition, true))
        .collect(Collectors.toUnmodifiableSet());
  }

  boolean isHeld(TopicPartition partition) {
    return held.containsKey(partition);
  }

  void hold(TopicPartition partition) {
    held.put(partition, byUser().contains(partition));
    pause.accept(List.of(partition));
  }

  /** It may have been taken from the consumer meanwhile. */
  void release(TopicPartition partition) {
    if (Boolean.FALSE.equals(held.remove(partition)) && paused.get().contains(partition)) {
      resume.accept(List.of(partition));
    }
  }
}
