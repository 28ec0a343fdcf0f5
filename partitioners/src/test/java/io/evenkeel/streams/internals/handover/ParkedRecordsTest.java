package io.evenkeel.streams.internals.handover;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.handover.ParkedRecords.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ParkedRecordsTest {
  private static final Lane LANE = new Lane(0, new History.Move(2, 1));

  private final KeyValueStore<Bytes, byte[]> store = Stores.inMemoryKeyValueStore("moves").get();

  @BeforeEach
  void openStore() {
    store.init(new MockProcessorContext<>().getStateStoreContext(), store);
  }

  /** A crash may keep every write to the store, and lose all output since the last whole commit. */
  @Test
  void withoutTransactionsGivesAgainWhatACrashMayHaveLost() {
    Random random = new Random(1);
    ParkedRecords parked = new ParkedRecords(store, false);
    Set<Long> written = new TreeSet<>();
    List<Long> unwritten = new ArrayList<>();
    long added = 0;
    for (int step = 0; step < 5000; step++) {
      int action = random.nextInt(20);
      if (action < 7) {
        parked.add(
            LANE, new Message(Message.Kind.RECORD, 0, 2, null, null, added++, Frame.noHeaders()));
      } else if (action < 17 && parked.has(LANE)) {
        unwritten.add(parked.remove(LANE).timestamp());
        assertThat(unwritten).isSorted();
      } else if (action >= 17) {
        parked.beforeCommit();
        if (action == 19) {
          parked = new ParkedRecords(store, false);
        } else {
          written.addAll(unwritten);
        }
        unwritten.clear();
      }
    }
    written.addAll(unwritten);
    while (parked.has(LANE)) {
      written.add(parked.remove(LANE).timestamp());
    }
    parked.beforeCommit();
    parked.beforeCommit();

    assertThat(written).hasSize((int) added);
    assertThat(parked.needsCommit()).isFalse();
    assertThat(store.approximateNumEntries()).isZero();
  }
}
