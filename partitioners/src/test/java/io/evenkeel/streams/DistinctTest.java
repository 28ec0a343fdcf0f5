package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistinctTest {
  private static final TimeWindows WINDOWS = TimeWindows.ofSizeWithNoGrace(ofSeconds(10));

  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();

  @Test
  void keepsOneOfEachKeyAndValuePerWindowAndShufflesNoRepeat() {
    define(WINDOWS);
    try (Driver driver = new Driver(builder, state)) {
      for (long time : new long[] {0, 9_999, 10_000}) {
        driver.send("in", "a", "1", time);
        driver.send("in", "a", "", time);
        driver.send("in", "a", null, time);
        driver.send("in", null, "1", time);
      }

      assertThat(driver.read("out"))
          .containsExactly("a=1", "a=", "a=null", "null=1", "a=1", "a=", "a=null", "null=1");
      assertThat(driver.read("test-once-repartition")).hasSize(8);
    }
  }

  @Test
  void losesNoRecordOfAForgottenWindow() {
    define(WINDOWS);
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "new", "", 1_000_000);
      driver.send("in", "old", "", 0);

      assertThat(driver.read("out")).containsExactly("new=", "old=");
    }
  }

  @Test
  void refusesWindowsThatOverlap() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> define(WINDOWS.advanceBy(ofSeconds(5))))
        .withMessageContaining("distinct needs tumbling windows");
  }

  private void define(TimeWindows windows) {
    Evenkeel.distinct(
            builder.stream("in", strings()), windows, Grouped.with("once", STRINGS, STRINGS))
        .to("out");
  }
}
