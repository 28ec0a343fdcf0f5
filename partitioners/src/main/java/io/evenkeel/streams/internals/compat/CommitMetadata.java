package io.evenkeel.streams.internals.compat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The named longs that Streams commits beside a task's offsets, and gives back when the task starts
 * again. It keeps them for its own emit-on-close windows. They are committed after the task's
 * output has reached the broker, with or without transactions, and any client can read them.
 */
public final class CommitMetadata {
  private static final byte VERSION = 2;

  private CommitMetadata() {}

  /** The key of one of an owner's entries. It is short, as a broker takes 4 KB for them all. */
  public static String key(String owner, char entry) {
    long hash = UUID.nameUUIDFromBytes(owner.getBytes(UTF_8)).getLeastSignificantBits();
    return "ek" + entry + Long.toUnsignedString(hash & 0xFF_FFFF_FFFFL, Character.MAX_RADIX);
  }

  /** The entries in an offset's metadata; none if a tool, and not Streams, committed it. */
  public static Map<String, Long> decode(String metadata) {
    Map<String, Long> entries = new HashMap<>();
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(metadata));
      if (bytes.remaining() > 1 + Long.BYTES && bytes.get() == VERSION) {
        bytes.getLong(); // The partition's time.
        for (int left = bytes.getInt(); left > 0; left--) {
          int end = bytes.getInt() + bytes.position();
          String key = UTF_8.decode(bytes.duplicate().limit(end)).toString();
          entries.put(key, bytes.position(end).getLong());
        }
      }
      return entries;
    } catch (IllegalArgumentException | BufferUnderflowException foreign) {
      return Map.of();
    }
  }
}
