package io.evenkeel.plan.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BytesIndexTest {
  private static final byte[] ALPHABET = {0, 0, 0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

  private final Random random = new Random(1);

  @Test
  void agreesWithABinarySearchWhereKeysShareLongPrefixes() {
    for (int round = 0; round < 500; round++) {
      List<byte[]> known = new ArrayList<>(List.of(vary(new byte[random.nextInt(30)])));
      TreeSet<byte[]> sorted = new TreeSet<>(Arrays::compareUnsigned);

      for (int left = random.nextInt(40); left > 0; left--) {
        byte[] cut = vary(known.get(random.nextInt(known.size())));
        known.add(cut);
        sorted.add(cut);
      }
      List<byte[]> cuts = List.copyOf(sorted);
      BytesIndex index =
          new BytesIndex(cuts, IntStream.rangeClosed(0, 2 * cuts.size()).boxed().toList());
      List<byte[]> sought =
          known.stream()
              .flatMap(
                  key ->
                      Stream.of(
                          key,
                          vary(key),
                          vary(key),
                          Arrays.copyOf(key, random.nextInt(key.length + 2))))
              .toList();

      assertThat(sought.stream().map(index::find).toList())
          .isEqualTo(
              sought.stream()
                  .map(
                      key ->
                          LongIndexTest.position(
                              Collections.binarySearch(cuts, key, Arrays::compareUnsigned)))
                  .toList());
    }
  }

  @Test
  void aTrailingZeroMakesAnotherKey() {
    BytesIndex index =
        new BytesIndex(List.of(new byte[] {7}, new byte[] {7, 0}), List.of(0, 1, 2, 3, 4));

    assertThat(
            Stream.of(new byte[0], new byte[] {7}, new byte[] {7, 0}, new byte[] {7, 0, 0})
                .map(index::find))
        .containsExactly(0, 1, 3, 4);
  }

  /** Replaces the last few bytes by a few others. */
  private byte[] vary(byte[] key) {
    int kept = Math.max(0, key.length - random.nextInt(4));
    byte[] varied = Arrays.copyOf(key, kept + random.nextInt(10));
    for (int i = kept; i < varied.length; i++) {
      varied[i] = ALPHABET[random.nextInt(ALPHABET.length)];
    }
    return varied;
  }
}
