package io.evenkeel.cli.demo;

import io.evenkeel.internals.Skew;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How many records of each key were found in each partition of a topic. */
final class Layout {
  private final List<Map<String, Long>> partitions;

  Layout(int partitions) {
    this.partitions = Stream.<Map<String, Long>>generate(HashMap::new).limit(partitions).toList();
  }

  void add(int partition, String key) {
    partitions.get(partition).merge(key, 1L, Long::sum);
  }

  long[] records() {
    return partitions.stream()
        .mapToLong(keys -> keys.values().stream().mapToLong(Long::longValue).sum())
        .toArray();
  }

  long total() {
    return Arrays.stream(records()).sum();
  }

  long fullest() {
    return Arrays.stream(records()).max().orElseThrow();
  }

  double skew() {
    return Skew.of(records());
  }

  /** Whether no key lies on two partitions. */
  boolean keepsKeysWhole() {
    return partitions.stream().flatMap(keys -> keys.keySet().stream()).distinct().count()
        == partitions.stream().mapToLong(Map::size).sum();
  }

  /** Whether the partitions, read in turn, hold the keys in order. */
  boolean keepsKeyOrder() {
    String last = "";
    for (Map<String, Long> keys : partitions) {
      if (!keys.isEmpty()) {
        if (Collections.min(keys.keySet()).compareTo(last) < 0) {
          return false;
        }
        last = Collections.max(keys.keySet());
      }
    }
    return true;
  }

  /** Whether each partition holds as many records of each key as the other's does. */
  boolean matches(Layout other) {
    return partitions.equals(other.partitions);
  }

  /** A partition's heaviest key, and how many others it has. */
  String heaviest(int partition) {
    Map<String, Long> keys = partitions.get(partition);
    return keys.entrySet().stream()
        .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry::getKey))
        .map(top -> top.getKey() + (keys.size() == 1 ? " alone" : " + " + (keys.size() - 1)))
        .orElse("");
  }

  /** A partition's last key. */
  String upTo(int partition) {
    return partitions.get(partition).keySet().stream()
        .max(String::compareTo)
        .map(last -> "up to " + last)
        .orElse("");
  }
}
