package io.evenkeel.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadsTest {
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void aRetryPausesLongerEachTimeAndThenGivesUp() {
    assertThat(
            Threads.retry(
                Duration.ofMillis(300),
                () -> Optional.of(attempts.incrementAndGet()).filter(n -> n < 0)))
        .isEmpty();
    assertThat(attempts.get()).as("pauses of 5, 10, 20, 40, 80 and 160 ms").isBetween(1, 7);
  }

  @Test
  void aRetryEndsAtTheFirstAnswer() {
    assertThat(
            Threads.retry(
                Duration.ofMinutes(1),
                () -> Optional.of(attempts.incrementAndGet()).filter(n -> n >= 3)))
        .contains(3);
  }
}
