package io.evenkeel.hash.internals;

import io.evenkeel.key.internals.ByteViews;

/** Appleby's MurmurHash2 with Kafka's seed, and with the sign bit cleared as Kafka clears it. */
final class Murmur2 {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private Murmur2() {}

  static int of(byte[] bytes) {
    int length = bytes.length;
    int hash = SEED ^ length;
    int at = 0;
    for (; at <= length - Integer.BYTES; at += Integer.BYTES) {
      hash = block(hash, (int) ByteViews.INT_LE.get(bytes, at));
    }
    int left = length - at;
    if (left > 0) {
      // With one or two bytes left, the same byte is read again and lands on itself.
      int middle = left >> 1;
      int last = left - 1;
      int tail =
          (bytes[at] & 0xFF)
              | (bytes[at + middle] & 0xFF) << (Byte.SIZE * middle)
              | (bytes[at + last] & 0xFF) << (Byte.SIZE * last);
      hash = (hash ^ tail) * MULTIPLIER;
    }
    return finish(hash);
  }

  /** The hash of the low {@code width} bytes of a number, written big-endian. */
  static int of(long number, int width) {
    long bytes = Long.reverseBytes(number << (Long.SIZE - Byte.SIZE * width));
    int hash = SEED ^ width;
    if (width < Integer.BYTES) {
      return finish((hash ^ (int) bytes) * MULTIPLIER);
    }
    hash = block(hash, (int) bytes);
    return finish(width == Long.BYTES ? block(hash, (int) (bytes >>> Integer.SIZE)) : hash);
  }

  private static int block(int hash, int block) {
    int mixed = block * MULTIPLIER;
    return (hash * MULTIPLIER) ^ ((mixed ^ (mixed >>> 24)) * MULTIPLIER);
  }

  private static int finish(int hash) {
    int mixed = (hash ^ (hash >>> 13)) * MULTIPLIER;
    return (mixed ^ (mixed >>> 15)) & Integer.MAX_VALUE;
  }
}
