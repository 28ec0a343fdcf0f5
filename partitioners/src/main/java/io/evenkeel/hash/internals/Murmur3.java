package io.evenkeel.hash.internals;

/**
 * The steps of Appleby's 32-bit MurmurHash3, from which Spark, Scala and Iceberg build their
 * hashes.
 */
final class Murmur3 {
  private Murmur3() {}

  static int round(int hash, int block) {
    return Integer.rotateLeft(hash ^ scramble(block), 13) * 5 + 0xe6546b64;
  }

  static int scramble(int block) {
    return Integer.rotateLeft(block * 0xcc9e2d51, 15) * 0x1b873593;
  }

  static int finish(int hash, int length) {
    int mixed = hash ^ length;
    mixed = (mixed ^ (mixed >>> 16)) * 0x85ebca6b;
    mixed = (mixed ^ (mixed >>> 13)) * 0xc2b2ae35;
    return mixed ^ (mixed >>> 16);
  }
}
