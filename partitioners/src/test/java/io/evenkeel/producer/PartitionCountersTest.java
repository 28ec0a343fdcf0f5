package io.evenkeel.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

class PartitionCountersTest {
  private final List<Integer> announced = new ArrayList<>();
  private final PartitionCounters traffic =
      new PartitionCounters((counter, partition) -> announced.add(partition));

  @Test
  void skewForgetsOldRecords() {
    LongAdder[] counters = traffic.restart(2, 0);
    assertThat(traffic.skew(0)).isNaN();

    counters[0].add(100);
    assertThat(traffic.skew(30_000)).isEqualTo(2);
    counters[1].add(50);
    counters[0].add(50);
    assertThat(traffic.skew(45_000)).isEqualTo(1.5);
    assertThat(traffic.skew(60_000)).isEqualTo(1);
  }

  @Test
  void aNewPlanKeepsTheTotalsAndStartsSkewAfresh() {
    traffic.restart(2, 0)[0].add(100);

    LongAdder[] counters = traffic.restart(4, 1);
    counters[3].add(1);

    assertThat(counters[0].sum()).isEqualTo(100);
    assertThat(traffic.skew(2)).isEqualTo(4);
    assertThat(announced).containsExactly(0, 1, 2, 3);
  }
}
