package io.evenkeel.streams.internals.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PanesTest {
  @ParameterizedTest
  @CsvSource({"10, 10, 0", "10, 4, 3", "6, 3, 20"})
  void theNextCloseIsTheFirstEndOfGraceAfterATime(long size, long advance, long grace) {
    Panes panes =
        new Panes(
            TimeWindows.ofSizeAndGrace(Duration.ofMillis(size), Duration.ofMillis(grace))
                .advanceBy(Duration.ofMillis(advance)));

    for (long time = -1; time < 100; time++) {
      long now = time;
      long expected =
          LongStream.iterate(size + grace, close -> close + advance)
              .filter(close -> close > now)
              .findFirst()
              .orElseThrow();
      assertThat(panes.nextClose(time)).isEqualTo(expected);
    }
  }
}
