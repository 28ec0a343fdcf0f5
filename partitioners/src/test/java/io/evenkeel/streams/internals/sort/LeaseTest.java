package io.evenkeel.streams.internals.sort;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private static final long NOW = 1_800_000_000_000L;
  private static final long TERM = 10_000;
  private static final long MINUTE = 60_000;

  @Test
  void alwaysCoversItsWindowAndNeverBothThePresentAndTheFuture() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      long window =
          i == 0
              ? Long.MAX_VALUE
              : Math.max(0, NOW + (random.nextLong() >> (2 + random.nextInt(60))));
      Lease lease = Lease.around("id", window, NOW, TERM, MINUTE, random.nextInt(80));

      assertThat(lease.covers(window)).isTrue();
      assertThat(lease.covers(NOW + TERM - 1) && lease.covers(NOW + TERM)).isFalse();
    }
  }

  @Test
  void aStrayTimestampInAReplayClaimsLittleOfWhatIsToCome() {
    assertThat(Lease.around("id", NOW + 2 * MINUTE, NOW, TERM, MINUTE, 9).until())
        .isEqualTo(NOW + 3 * MINUTE);
  }

  @Test
  void aStrayTimestampClaimsOnlyItsOwnWindow() {
    long window = NOW + 50 * MINUTE;

    assertThat(Lease.around("id", window, NOW, TERM, MINUTE, 0))
        .isEqualTo(new Lease("id", window, window + MINUTE));
  }
}
