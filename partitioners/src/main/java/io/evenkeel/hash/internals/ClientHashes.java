package io.evenkeel.hash.internals;

import java.util.zip.CRC32;

/** The hashes of a serialized key that clients other than Java's use. */
public final class ClientHashes {
  private static final int FNV_OFFSET_BASIS = 0x811c9dc5;
  private static final int FNV_PRIME = 0x01000193;

  private static final ThreadLocal<CRC32> CRC = ThreadLocal.withInitial(CRC32::new);

  private ClientHashes() {}

  /** The unsigned CRC-32 of zlib, as librdkafka takes it. */
  static long crc32(byte[] key) {
    CRC32 crc = CRC.get();
    crc.reset();
    crc.update(key);
    return crc.getValue();
  }

  /** Of a number's lowest bytes, big-endian. */
  static long crc32(long bits, int width) {
    CRC32 crc = CRC.get();
    crc.reset();
    for (int i = width - 1; i >= 0; i--) {
      crc.update((int) (bits >>> (i * Byte.SIZE)));
    }
    return crc.getValue();
  }

  /** 32-bit FNV-1a, signed. */
  public static int fnv1a(byte[] key) {
    int hash = FNV_OFFSET_BASIS;
    for (byte b : key) {
      hash = (hash ^ (b & 0xff)) * FNV_PRIME;
    }
    return hash;
  }

  static int fnv1a(long bits, int width) {
    int hash = FNV_OFFSET_BASIS;
    for (int i = width - 1; i >= 0; i--) {
      hash = (hash ^ ((int) (bits >>> (i * Byte.SIZE)) & 0xff)) * FNV_PRIME;
    }
    return hash;
  }
}
