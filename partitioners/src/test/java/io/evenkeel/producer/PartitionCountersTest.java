package io.evenkeel.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionCountersTest {
  private final Map<Integer, LongSupplier> announced = new HashMap<>();
  private final PartitionCounters traffic =
      new PartitionCounters(
          (counter, partition) -> assertThat(announced.put(partition, counter)).isNull());

  @Test
  void skewForgetsOldRecords() {
    StripedCounts counters = traffic.restart(2, 0);
    assertThat(traffic.skew(0)).isNaN();

    add(counters, 0, 100);
    assertThat(traffic.skew(30_000)).isEqualTo(2);
    add(counters, 1, 50);
    add(counters, 0, 50);
    assertThat(traffic.skew(45_000)).isEqualTo(1.5);
    assertThat(traffic.skew(60_000)).isEqualTo(1);
  }

  @Test
  void aNewPlanKeepsTheTotalsAndStartsSkewAfresh() {
    add(traffic.restart(2, 0), 0, 100);

    traffic.restart(4, 1).increment(3);

    assertThat(announced.get(0).getAsLong()).isEqualTo(100);
    assertThat(traffic.skew(2)).isEqualTo(4);
    assertThat(announced).containsOnlyKeys(0, 1, 2, 3);
  }

  private static void add(StripedCounts counters, int partition, int records) {
    IntStream.range(0, records).forEach(i -> counters.increment(partition));
  }
}
