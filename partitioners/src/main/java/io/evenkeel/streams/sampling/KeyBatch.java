package io.evenkeel.streams.sampling;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keys on their way to a sample. A topology's own work pushes the summary out of the processor's
 * caches between one record and the next, so adding many keys in a row costs less.
 */
final class KeyBatch {
  private static final int CAPACITY = 2_048;

  private record Entry(Key key, long bytes, String topic, long offset) {}

  private final List<Entry> entries = new ArrayList<>();

  /** Returns whether the batch is now full. */
  boolean add(Key key, long bytes, String topic, long offset) {
    entries.add(new Entry(key, bytes, topic, offset));
    return entries.size() >= CAPACITY;
  }

  void drainTo(Sample sample, int partition) {
    for (Entry entry : entries) {
      try {
        sample.summary().add(entry.key, entry.bytes);
      } catch (KeyException e) {
        sample.addMisfit(entry.topic, partition, entry.offset, e);
      }
    }
    entries.clear();
  }
}
