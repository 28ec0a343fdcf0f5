package io.evenkeel.streams.internals.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Restarts without transactions, where the store may be ahead of what was committed. */
class WindowSorterTest {
  private final KeyValueStore<Bytes, byte[]> entries = Stores.inMemoryKeyValueStore("sort").get();
  private final SortStore store = new SortStore(entries);
  private long sent;

  @BeforeEach
  void sendOneWindow() {
    entries.init(new MockProcessorContext<>().getStateStoreContext(), entries);
    WindowSorter windows = new WindowSorter(store, number -> true);
    windows.add(0, position(0, "b"), "b".getBytes(UTF_8));
    windows.add(100, position(100, "next"), "next".getBytes(UTF_8));
    windows.add(0, position(0, "a"), "a".getBytes(UTF_8));

    assertThat(send(windows, 100)).containsExactly("a", "b");
    sent = windows.number();
    windows.sweep(sent - 1, () -> true);
  }

  @Test
  void sendsAWindowAgainIfThatWasNotCommitted() {
    WindowSorter windows = new WindowSorter(store, number -> number < sent);

    assertThat(windows.isOpen(0)).isFalse();
    assertThat(windows.has(position(0, "a"))).as("a replayed record is not late").isTrue();
    assertThat(windows.has(position(0, "late"))).isFalse();
    assertThat(send(windows, 0)).containsExactly("a", "b");
  }

  @Test
  void sendsNothingTwiceAfterACommitAndThenDeletesIt() {
    WindowSorter windows = new WindowSorter(store, number -> number == sent);
    windows.sweep(sent, () -> true);

    assertThat(windows.has(position(0, "a"))).isFalse();
    assertThat(send(windows, 200)).containsExactly("next");
  }

  private static List<String> send(WindowSorter windows, long below) {
    List<String> records = new ArrayList<>();
    windows.send(below, () -> true, record -> records.add(new String(record, UTF_8)));
    return records;
  }

  private static Bytes position(long window, String key) {
    return SortStore.position(window, key.getBytes(UTF_8), window, 0);
  }
}
