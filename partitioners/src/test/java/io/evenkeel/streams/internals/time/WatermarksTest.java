package io.evenkeel.streams.internals.time;

import static io.evenkeel.streams.internals.time.Watermark.NEVER;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;

class WatermarksTest {
  private final Watermarks watermarks =
      new Watermarks(TimeWindows.ofSizeAndGrace(ofMillis(100), ofMillis(10)), NEVER);

  @Test
  void waitsForTheSlowestTask() {
    assertThat(busy(0, 950)).as("task 1 is silent").isZero();
    assertThat(busy(1, 309)).isEqualTo(200);
    assertThat(busy(1, 310)).isEqualTo(300);
  }

  @Test
  void trustsOnlyIdlenessThatWasCheckedAfterTheOthersMovedOn() {
    idle(1, NEVER, 5000);
    idle(1, NEVER, 6000);

    assertThat(busy(0, 950)).isZero();
    assertThat(idle(1, NEVER, 7000)).as("it may have looked before").isZero();
    assertThat(idle(1, NEVER, 8000)).isEqualTo(900);
  }

  @Test
  void waitsAgainForATaskThatWakes() {
    busy(0, 950);
    idle(1, NEVER, 5000);

    assertThat(busy(1, 150)).isEqualTo(100);
    assertThat(idle(1, 150, 6000)).isEqualTo(100);
  }

  @Test
  void whenAllAreIdleClosesNoWindowBeyondTheClockOrTheLatestRecord() {
    assertThat(allIdle(409)).isEqualTo(300);
    assertThat(allIdle(5000)).isEqualTo(400);
  }

  private long allIdle(long wallClock) {
    long closed = 0;
    for (int round = 0; round < 3; round++) {
      idle(0, 350, wallClock);
      closed = idle(1, NEVER, wallClock);
    }
    return closed;
  }

  private long busy(int task, long latest) {
    return watermarks.advance(new Watermark(task, 2, latest, NEVER));
  }

  private long idle(int task, long latest, long wallClock) {
    return watermarks.advance(new Watermark(task, 2, latest, wallClock));
  }
}
