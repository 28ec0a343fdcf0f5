package io.evenkeel.hash.internals;

import static java.lang.Long.rotateLeft;

import io.evenkeel.key.internals.ByteViews;

/**
 * Aumasson and Bernstein's SipHash with a key of zeros, which is what {@code PYTHONHASHSEED=0}
 * gives a PySpark worker.
 */
record SipHash(int roundsPerWord, int finalRounds) {
  long of(byte[] bytes) {
    long v0 = 0x736f6d6570736575L;
    long v1 = 0x646f72616e646f6dL;
    long v2 = 0x6c7967656e657261L;
    long v3 = 0x7465646279746573L;
    int words = bytes.length / Long.BYTES + 1;
    // The step after the last word is the finalization, so that the round is written only once.
    for (int step = 0; step <= words; step++) {
      boolean finishing = step == words;
      long word = finishing ? 0 : word(bytes, step * Long.BYTES);
      v3 ^= word;
      v2 ^= finishing ? 0xff : 0;
      for (int round = finishing ? finalRounds : roundsPerWord; round > 0; round--) {
        v0 += v1;
        v2 += v3;
        v1 = rotateLeft(v1, 13) ^ v0;
        v3 = rotateLeft(v3, 16) ^ v2;
        v0 = rotateLeft(v0, 32) + v3;
        v2 += v1;
        v1 = rotateLeft(v1, 17) ^ v2;
        v3 = rotateLeft(v3, 21) ^ v0;
        v2 = rotateLeft(v2, 32);
      }
      v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
  }

  /** The last word holds what bytes are left, under the low byte of the length. */
  private static long word(byte[] bytes, int from) {
    if (bytes.length - from >= Long.BYTES) {
      return (long) ByteViews.LONG_LE.get(bytes, from);
    }
    long word = (long) bytes.length << 56;
    for (int at = from; at < bytes.length; at++) {
      word |= (bytes[at] & 0xFFL) << (Byte.SIZE * (at - from));
    }
    return word;
  }
}
