package io.evenkeel.cli.source;

import io.evenkeel.internals.registry.Framing;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Whether some keys are in a schema registry's frame. Small longs start with zeros too, so they
 * count as framed only if all of them look so, they show few ids, and they are not all as long as
 * such numbers are, with or without a window.
 */
public final class FrameCensus {
  private static final int MAX_IDS = 64;

  private final Set<Object> ids = new HashSet<>();
  private byte[] lastPrefix = {};
  private boolean allLookFramed = true;
  private int shortest = Integer.MAX_VALUE;
  private int longest;

  /** The number of bytes before the body, if the key looks framed; otherwise 0. */
  public static int prefixLength(byte[] key) {
    return Framing.of(key).map(Framing::length).orElse(0);
  }

  /** The id in a key that looks framed. */
  public static Optional<Object> idOf(byte[] key) {
    return Framing.of(key).map(framing -> framing.id(key));
  }

  public void add(byte[] key) {
    shortest = Math.min(shortest, key.length);
    longest = Math.max(longest, key.length);
    if (allLookFramed) {
      int length = prefixLength(key);
      allLookFramed = length > 0 && ids.size() <= MAX_IDS;
      if (allLookFramed && !Arrays.equals(key, 0, length, lastPrefix, 0, lastPrefix.length)) {
        lastPrefix = Arrays.copyOf(key, length);
        ids.add(idOf(key).orElseThrow());
      }
    }
  }

  /** The schema ids, in order, if the keys are framed; otherwise none. */
  public List<Object> ids() {
    boolean numbers =
        allHaveLength(Long.BYTES)
            || (lastPrefix.length == Framing.APICURIO.length()
                && shortest == longest
                && longest % Long.BYTES == 0);
    return allLookFramed && !numbers
        ? ids.stream()
            .sorted(
                Comparator.comparing((Object id) -> id.toString().length())
                    .thenComparing(Object::toString))
            .toList()
        : List.of();
  }

  public boolean allHaveLength(int length) {
    return shortest == length && longest == length;
  }
}
