package io.evenkeel.sample.internals.planner;

import static io.evenkeel.sample.internals.planner.Packing.UNASSIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.sample.internals.planner.Packing.Item;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackingTest {
  @Test
  void anOverfullPartitionKeepsItsHeavyItemsAndShedsLightOnes() {
    List<Item> items = List.of(whole(1, 0), whole(5, 0), whole(2, 0), whole(2, 1));

    assertThat(new Packing(open(0, 1), new double[2], 5).pack(items)).containsExactly(5, 5);
    assertThat(items).extracting(item -> item.partition).containsExactly(1, 0, 1, 1);
  }

  @Test
  void anItemThatFitsNowhereRaisesTheCapUnlessItIsSplittable() {
    Item splittable = new Item(9, 0, true);
    List<Item> items = List.of(splittable, whole(8, 1), whole(7, 0));

    assertThat(new Packing(open(0, 1), new double[2], 5).pack(items)).containsExactly(7, 8);
    assertThat(splittable.partition).isEqualTo(UNASSIGNED);
  }

  @Test
  void aClosedPartitionKeepsItsPreloadAndLosesItsItems() {
    List<Item> items = List.of(whole(1, 0), whole(2, UNASSIGNED));

    assertThat(new Packing(open(1, 2), new double[] {6, 1, 0}, 2).pack(items))
        .containsExactly(6, 2, 2);
  }

  @Test
  void nothingMovesIfAllFitsAndNoPartitionExceedsTheMeanByMoreThanAnItem() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      int[] weights = random.ints(1 + random.nextInt(60), 1, 100).toArray();
      int[] homes = random.ints(weights.length, 0, 4).toArray();
      List<Item> items =
          IntStream.range(0, weights.length).mapToObj(i -> whole(weights[i], homes[i])).toList();
      double total = Arrays.stream(weights).sum();

      new Packing(open(0, 1, 2, 3), new double[4], total).pack(items);
      assertThat(items.stream().mapToInt(item -> item.partition).toArray()).isEqualTo(homes);

      double[] loads = new Packing(open(0, 1, 2, 3), new double[4], total / 4).pack(items);
      double[] carried = new double[4];
      items.forEach(item -> carried[item.partition] += item.weight);
      assertThat(loads).isEqualTo(carried);
      assertThat(Arrays.stream(loads).max().orElseThrow())
          .isLessThanOrEqualTo(total / 4 + Arrays.stream(weights).max().orElseThrow());
    }
  }

  private static Item whole(double weight, int home) {
    return new Item(weight, home, false);
  }

  private static BitSet open(int... partitions) {
    BitSet open = new BitSet();
    Arrays.stream(partitions).forEach(open::set);
    return open;
  }
}
