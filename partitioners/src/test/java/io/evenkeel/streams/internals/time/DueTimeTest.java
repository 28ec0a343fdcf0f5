package io.evenkeel.streams.internals.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.streams.internals.Codec;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class DueTimeTest {
  private static final long NOW = 100_000;

  private final DueTime<String> due =
      new DueTime<>(Watermark.NEVER, new Codec<>(Serdes.String(), ""));

  @Test
  void aRecordOutOfOrderIsDueWithTheOneBeforeIt() {
    assertThat(LongStream.of(5, 9, 7, 12).map(time -> due.next("k" + time, time, NOW)))
        .containsExactly(5L, 9L, 9L, 12L);
  }

  @Test
  void aTimestampFromTheFutureHoldsUpItsOwnKeyAlone() {
    assertThat(due.next("ahead", 900_000, NOW)).isEqualTo(900_000);
    assertThat(due.next("other", NOW, NOW)).isEqualTo(NOW);
    assertThat(due.next("ahead", NOW, NOW)).isEqualTo(900_000);
    assertThat(due.next("other", 900_001, 900_001)).isEqualTo(900_001);
  }

  @Test
  void withManyKeysInTheFutureItIsTheClockThatIsAhead() {
    IntStream.range(0, 2000).forEach(i -> due.next("k" + i, 900_000 + i, NOW));

    assertThat(due.next("k0", NOW, NOW)).isGreaterThanOrEqualTo(900_000);
  }
}
