package io.evenkeel.streams.sampling.internals.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.RecordingListener;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class ReportStoreTest {
  private static final Strategy STRATEGY = Strategy.range(4).withKey("id string");

  private final RecordingListener listener = new RecordingListener();
  private final SamplerSettings settings = settings(STRATEGY);
  private final KeyValueStore<String, byte[]> store = newStore();
  private final ReportStore inbox = new ReportStore(settings, store);

  @Test
  void dropsRepeatsAndOverlapsButNotWhatFollowsAGap() {
    send(inbox, report(0, 0, 0, 100));
    send(inbox, report(1, 0, 0, 7));
    inbox.collect(0, 0);
    inbox.save();
    send(inbox, report(0, 0, 0, 100));
    send(inbox, report(0, 1, 50, 170));
    send(inbox, report(0, 2, 170, 200));
    inbox.collect(0, 0);
    inbox.save();

    assertThat(inbox.sample().records()).isEqualTo(137);
    assertThat(inbox.hasReports()).isFalse();
  }

  @Test
  void mergesInOneOrderHoweverChunksArrive() {
    List<KeyValue<String, byte[]>> chunks = new ArrayList<>();
    for (int task = 0; task < 3; task++) {
      chunks.addAll(report(task, 0, 0, 20_000));
    }
    assertThat(chunks).hasSizeGreaterThan(3);
    ReportStore other = new ReportStore(settings, newStore());
    send(inbox, chunks);
    Collections.reverse(chunks);
    send(other, chunks);
    inbox.collect(0, 0);
    other.collect(0, 0);

    assertThat(inbox.sample().records()).isEqualTo(60_000);
    assertThat(inbox.sample().summary().toBytes()).isEqualTo(other.sample().summary().toBytes());
  }

  @Test
  void neverJoinsTheChunksOfTwoReportsAndForgetsOneThatStaysBroken() {
    send(inbox, report(0, 0, 0, 20_000));
    send(inbox, report(0, 0, 0, 19_000).subList(0, 1));
    inbox.collect(0, 0);
    assertThat(inbox.sample().records()).isZero();

    send(inbox, report(0, 1, 19_000, 19_010));
    inbox.collect(0, 0);
    inbox.save();

    assertThat(inbox.sample().records()).isEqualTo(10);
    assertThat(inbox.hasReports()).isFalse();
    assertThat(listener.warnings).isEmpty();
  }

  @Test
  void aCrashAfterAnyWriteLosesAndRepeatsNothing() {
    int crashes = 0;
    for (boolean crashed = true; crashed; crashes++) {
      KeyValueStore<String, byte[]> durable = newStore();
      ReportStore first = new ReportStore(settings, durable);
      send(first, report(0, 0, 0, 100));
      first.collect(0, 0);
      first.save();
      send(first, report(0, 1, 100, 130));
      send(first, report(1, 0, 0, 5));
      int[] writesLeft = {crashes};
      ReportStore doomed = new ReportStore(settings, losingWrites(durable, writesLeft));
      doomed.collect(0, 0);
      doomed.save();
      crashed = writesLeft[0] < 0;

      ReportStore restarted = new ReportStore(settings, durable);
      restarted.collect(0, 0);
      assertThat(restarted.sample().records()).as("after %d writes", crashes).isEqualTo(135);
    }
    assertThat(crashes).isGreaterThan(3);
  }

  @Test
  void whatWasSampledForAnotherStrategyIsDroppedWithAWarning() {
    send(inbox, report(0, 0, 0, 100));
    inbox.collect(0, 0);
    inbox.save();

    SamplerSettings changed = settings(STRATEGY.withKey("other int"));

    assertThat(new ReportStore(changed, store).sample().records()).isZero();
    assertThat(listener.warnings).singleElement().asString().contains("another strategy");
  }

  private static List<KeyValue<String, byte[]>> report(int task, int number, int from, int until) {
    KeySample sample = new KeySample(STRATEGY.newSummary());
    Random random = new Random(31L * task + until);
    for (int i = from; i < until; i++) {
      String id = new UUID(random.nextLong(), random.nextLong()).toString();
      sample.summary().add(Key.of(STRATEGY.keySpec(), id), 0);
    }
    Positions after = new Positions(Map.of("input/" + task, from - 1L));
    Positions through = new Positions(Map.of("input/" + task, until - 1L));
    return ChunkedStore.split(
        ReportStore.nameOf(task, number), SampleReport.of(0, after, through, sample).toBytes());
  }

  private static void send(ReportStore inbox, List<KeyValue<String, byte[]>> chunks) {
    chunks.forEach(chunk -> inbox.add(chunk.key, chunk.value));
  }

  private static KeyValueStore<String, byte[]> newStore() {
    KeyValueStore<String, byte[]> store =
        Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore("reports"), Serdes.String(), Serdes.ByteArray())
            .withLoggingDisabled()
            .build();
    store.init(new MockProcessorContext<Void, Void>().getStateStoreContext(), store);
    return store;
  }

  /** The store as a changelog keeps it that ends after that many more writes. */
  @SuppressWarnings("unchecked")
  private static KeyValueStore<String, byte[]> losingWrites(
      KeyValueStore<String, byte[]> store, int[] writesLeft) {
    return (KeyValueStore<String, byte[]>)
        Proxy.newProxyInstance(
            ReportStoreTest.class.getClassLoader(),
            new Class<?>[] {KeyValueStore.class},
            (proxy, method, arguments) ->
                method.getName().matches("put.*|delete") && --writesLeft[0] < 0
                    ? null
                    : method.invoke(store, arguments));
  }

  private SamplerSettings settings(Strategy strategy) {
    SamplerSettings chosen = new SamplerSettings(strategy);
    chosen.listener = listener;
    return chosen;
  }
}
