package io.evenkeel.streams.internals.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeldRecordsTest {
  private static final Held START = Held.at(-1, -1);

  private final KeyValueStore<Bytes, byte[]> store = Stores.inMemoryKeyValueStore("held").get();

  @BeforeEach
  void openStore() {
    store.init(new MockProcessorContext<>().getStateStoreContext(), store);
  }

  /** Many senders at different times make chunks overlap, and so force them to be rewritten. */
  @ParameterizedTest
  @CsvSource({"1, 3, 10", "2, 200, 2000", "3, 12, 90000"})
  void givesRecordsInOrderThroughCrashes(long seed, int senders, int maxBytes) {
    Random random = new Random(seed);
    long[] clocks = random.longs(senders, 0, 50_000).toArray();
    Comparator<long[]> order =
        Comparator.<long[]>comparingLong(r -> r[0]).thenComparingLong(r -> r[1]);
    PriorityQueue<long[]> expected = new PriorityQueue<>(order);
    List<long[]> uncommitted = new ArrayList<>();
    HeldRecords held = new HeldRecords(store, START);
    Held committed = START;
    long lastDue = -1;
    long id = 0;

    for (int step = 0; step < 60; step++) {
      for (int i = random.nextInt(maxBytes > 10_000 ? 30 : 600); i > 0; i--) {
        int sender = random.nextInt(senders);
        clocks[sender] += random.nextInt(300);
        byte[] record =
            ByteBuffer.allocate(Long.BYTES + random.nextInt(maxBytes)).putLong(id).array();
        held.add(clocks[sender], record);
        expected.add(new long[] {Math.max(clocks[sender], lastDue), id++});
      }
      held.flush();
      for (int i = step < 30 ? random.nextInt(5) : random.nextInt(expected.size() + 1);
          i > 0 && !expected.isEmpty();
          i--) {
        uncommitted.add(takeNext(held, expected));
        lastDue = held.taken().due();
      }
      if (random.nextInt(4) == 0) {
        expected.addAll(uncommitted);
        held = new HeldRecords(store, committed);
        lastDue = committed.due();
      } else {
        committed = held.taken();
        held.deleteUpTo(committed);
      }
      uncommitted.clear();
    }
    while (!expected.isEmpty()) {
      takeNext(held, expected);
    }
    held.deleteUpTo(held.taken());

    assertThat(held.earliest()).isEqualTo(Long.MAX_VALUE);
    assertThat(store.approximateNumEntries()).as("the next number alone").isEqualTo(1);
  }

  @Test
  void takesFromTheBufferWhenThatComesFirst() {
    HeldRecords held = new HeldRecords(store, START);
    held.add(9, new byte[] {0});
    held.flush();
    held.add(9, new byte[] {1});
    held.add(5, new byte[] {2});

    assertThat(Stream.generate(held::take).limit(3).map(next -> (int) next.record()[0]))
        .containsExactly(2, 0, 1);
  }

  @Test
  void deletesNothingThatACrashWouldNeed() {
    HeldRecords held = new HeldRecords(store, START);
    held.add(1, new byte[0]);
    held.add(2, new byte[0]);
    Held first = held.take();
    held.take();

    held.deleteUpTo(first);

    assertThat(held.hasChunksToDelete()).isTrue();
    assertThat(new HeldRecords(store, first).earliest()).isEqualTo(2);
  }

  private static long[] takeNext(HeldRecords held, PriorityQueue<long[]> expected) {
    long[] next = expected.remove();
    assertThat(held.earliest()).isEqualTo(next[0]);
    assertThat(ByteBuffer.wrap(held.take().record()).getLong()).isEqualTo(next[1]);
    return next;
  }
}
