package io.evenkeel.streams.internals.handover;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatchUpTest {
  private static final Strategy STRATEGY = Strategy.hash(2).withKey("k string");

  private final CatchUp catchUp = new CatchUp(STRATEGY);

  @Test
  void givesLiveTrafficAtOnce() {
    assertThat(IntStream.range(1, 5).mapToObj(i -> add(5000L * i, 5000L * i + 900)))
        .containsOnly(1L);
  }

  @Test
  void gathersAReplayIntoLongStretchesAndLosesNoneOfIt() {
    List<Long> stretches =
        IntStream.rangeClosed(1, 70)
            .mapToObj(i -> add(5000L * i, 350_000))
            .filter(n -> n > 0)
            .toList();

    assertThat(stretches).containsExactly(30L, 30L, 8L, 1L, 1L);
  }

  private long add(long position, long end) {
    KeySample interval = new KeySample(STRATEGY.newSummary());
    interval.summary().add(Key.of(STRATEGY.keySpec(), "a"), 1);
    return catchUp
        .add(interval, catchUp.areBehind(List.of(new Queue(position, end, false))))
        .map(KeySample::records)
        .orElse(0L);
  }
}
