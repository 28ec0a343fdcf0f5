package io.evenkeel.streams.internals.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.sort.SortReceiver.Outcome;
import io.evenkeel.streams.internals.sort.SortSender.Message;
import io.evenkeel.streams.internals.time.CommittedOffsets;
import io.evenkeel.streams.internals.time.Watermark;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Restarts without transactions, where the store is ahead of the committed offset. */
class SortReceiverTest {
  private static final Serde<String> STRINGS = Serdes.String();

  private final MockProcessorContext<String, Outcome<String>> context =
      new MockProcessorContext<>();
  private final SortReceiver<String, String> receiver =
      new SortReceiver<>(
          TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(100)),
          new OperatorSpec<>("sort", STRINGS, STRINGS),
          ignored -> new NothingCommitted());
  private final List<Record<String, byte[]>> input =
      List.of(
          record("b"), record("a"), watermark(100), record("late"), watermark(100), watermark(100));

  @BeforeEach
  void sendOneWindow() {
    StateStore store =
        Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore("sort"), Serdes.Bytes(), Serdes.ByteArray())
            .withLoggingDisabled()
            .build();
    store.init(context.getStateStoreContext(), store);
    context.addStateStore(store);
    context.setCurrentSystemTimeMs(0);

    assertThat(restartAt(0)).containsExactly("a", "b", "late, aside");
  }

  @Test
  void sendsAWindowAgainIfWhatClosedItWasNotCommitted() {
    assertThat(restartAt(1)).containsExactly("a", "b", "late, aside");
  }

  @Test
  void sendsNothingTwiceAfterACommit() {
    assertThat(restartAt(3)).containsExactly("late, aside");
  }

  private List<String> restartAt(int committed) {
    context.resetForwards();
    receiver.init(context);
    for (int offset = committed; offset < input.size(); offset++) {
      context.setRecordMetadata("shuffle", 0, offset);
      receiver.process(input.get(offset));
    }
    return context.forwarded().stream()
        .map(out -> out.record().key() + (out.record().value().late() ? ", aside" : ""))
        .toList();
  }

  private static Record<String, byte[]> record(String key) {
    Frame frame = Frame.create().putTag(Message.RECORD).putBytes(key.getBytes(UTF_8));
    return new Record<>(key, frame.putBytes(new Codec<>(STRINGS, "").encode("")).toBytes(), 5);
  }

  private static Record<String, byte[]> watermark(long latest) {
    Frame frame = Frame.create().putTag(Message.WATERMARK);
    return new Record<>(
        null, new Watermark(0, 1, latest, Watermark.NEVER).putIn(frame).toBytes(), 0);
  }

  private static final class NothingCommitted implements CommittedOffsets {
    @Override
    public OptionalInt tasks() {
      return OptionalInt.of(1);
    }

    @Override
    public boolean reachedEnd() {
      return false;
    }

    @Override
    public boolean hasCommitted(String topic, int partition, long offset) {
      return false;
    }

    @Override
    public void close() {}
  }
}
