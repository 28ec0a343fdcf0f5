package io.evenkeel.plan.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LongIndexTest {
  @Test
  void agreesWithABinarySearch() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      // Cuts that cluster leave most of the table empty, and crowd one entry.
      int bits = 1 + random.nextInt(64);
      LongSupplier number =
          () ->
              switch (random.nextInt(30)) {
                case 0 -> Long.MIN_VALUE;
                case 1 -> Long.MAX_VALUE;
                default -> random.nextLong() >> -bits;
              };
      long[] cuts =
          LongStream.generate(number)
              .limit(random.nextInt(round % 5 == 0 ? 2000 : 12))
              .sorted()
              .distinct()
              .toArray();
      LongIndex index =
          new LongIndex(cuts, IntStream.rangeClosed(0, 2 * cuts.length).boxed().toList());
      long[] sought =
          LongStream.concat(
                  LongStream.generate(number).limit(50),
                  Arrays.stream(cuts).flatMap(cut -> LongStream.of(cut - 1, cut, cut + 1)))
              .toArray();

      assertThat(Arrays.stream(sought).mapToInt(index::find).toArray())
          .isEqualTo(
              Arrays.stream(sought)
                  .mapToInt(n -> position(Arrays.binarySearch(cuts, n)))
                  .toArray());
    }
  }

  @Test
  void outcomesMayBeNegative() {
    LongIndex index = new LongIndex(new long[] {5}, List.of(-1, Integer.MIN_VALUE, 3));

    assertThat(LongStream.of(4, 5, 6).mapToInt(index::find))
        .containsExactly(-1, Integer.MIN_VALUE, 3);
  }

  /** The position of an outcome, from the result of a binary search. */
  static int position(int found) {
    return found < 0 ? 2 * ~found : 2 * found + 1;
  }
}
