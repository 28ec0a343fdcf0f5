package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeySource;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.sample.Weight;

/** Counts exactly where a plain hash would put the records, which a summary can only estimate. */
final class HashLoads implements KeySource.Tap {
  final KeyHash hash;

  private final long[] records;
  private final long[] bytes;
  private int turn;
  private boolean applies = true;

  HashLoads(KeyHash hash, int partitions) {
    this.hash = hash;
    this.records = new long[partitions];
    this.bytes = new long[partitions];
  }

  @Override
  public void add(Key key, long count, long size) {
    if (!applies) {
      return;
    }
    try {
      if (Hashes.isOfBytes(hash) && key.isAbsent()) {
        deal(count, size);
      } else {
        int partition = hash.partition(key, records.length);
        records[partition] += count;
        bytes[partition] += size;
      }
    } catch (KeyException noHashForSuchKeys) {
      applies = false;
    }
  }

  /** Whether the hash has an answer for keys of these types. */
  boolean applies() {
    return applies;
  }

  long[] loads(Weight weight) {
    return weight == Weight.RECORDS ? records : bytes;
  }

  private void deal(long count, long size) {
    for (int left = (int) Math.min(count, records.length); left > 0; left--) {
      turn = (turn + 1) % records.length;
      records[turn] += count / left;
      bytes[turn] += size / left;
      count -= count / left;
      size -= size / left;
    }
  }
}
