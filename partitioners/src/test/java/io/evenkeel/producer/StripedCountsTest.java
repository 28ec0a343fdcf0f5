package io.evenkeel.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StripedCountsTest {
  @Test
  void losesNoRecordOfMoreThreadsThanStripes() throws InterruptedException {
    StripedCounts counts = new StripedCounts(3);
    Runnable sender = () -> IntStream.range(0, 200_000).forEach(i -> counts.increment(i % 2));
    List<Thread> threads = Stream.generate(() -> new Thread(sender)).limit(40).toList();

    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(IntStream.range(0, 3).mapToObj(counts::get))
        .containsExactly(4_000_000L, 4_000_000L, 0L);
  }
}
