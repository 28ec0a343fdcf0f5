package io.evenkeel.topic.internals.writers;

/**
 * murmur2 as KafkaJS 1 gets it wrong. It multiplies in doubles, which lose the low bits, and it
 * mixes in a last, partial block twice: padded with zeros, and then as the tail.
 */
final class KafkaJsHash {
  private static final double MULTIPLIER = 0x5bd1e995;
  private static final int SEED = 0x9747b28c;

  private KafkaJsHash() {}

  static int of(byte[] key) {
    int hash = SEED ^ key.length;
    int block = 0;
    for (int at = 0; at < key.length; at += Integer.BYTES) {
      block = 0;
      for (int i = Math.min(at + Integer.BYTES, key.length) - 1; i >= at; i--) {
        block = block << Byte.SIZE | (key[i] & 0xff);
      }
      int mixed = times(block);
      hash = times(hash) ^ times(mixed ^ (mixed >>> 24));
    }
    if (key.length % Integer.BYTES != 0) {
      hash = times(hash ^ block);
    }
    hash = times(hash ^ (hash >>> 13));
    return hash ^ (hash >>> 15);
  }

  private static int times(int factor) {
    return (int) (long) (factor * MULTIPLIER);
  }
}
