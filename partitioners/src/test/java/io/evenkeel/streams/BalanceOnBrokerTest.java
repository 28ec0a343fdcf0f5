package io.evenkeel.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
@Tag("slow")
class BalanceOnBrokerTest {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final Map<String, Object> EXACTLY_ONCE =
      Map.of(
          "processing.guarantee",
          "exactly_once_v2",
          "evenkeel.sample.interval.ms",
          200,
          "commit.interval.ms",
          100);

  private final Map<String, Integer> sent = new ConcurrentHashMap<>();
  @TempDir private Path state;
  private TestApplication app;
  private String input;
  private String output;
  private String shuffle;
  private BalancedStream<String, String> counts;

  @BeforeEach
  void open() {
    app = new TestApplication(state);
    input = app.topics.create("in", 2);
    output = app.topics.create("out", 4);
    shuffle = app.applicationId + "-keys-repartition";
  }

  @AfterEach
  void close() {
    app.close();
  }

  @Test
  void movesCollidingKeysApartAndNeverAnswersAQueryWithAnOldValue() throws Exception {
    Map<KafkaStreams, BalancedStream<String, String>> instances = new HashMap<>();
    for (int i = 0; i < 2; i++) {
      instances.put(app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE), counts);
    }
    app.awaitBusyThreads(2);
    List<String> heavy = keysOn(Plan.kafkaDefault(4), 1, 8);
    Map<String, Integer> answered = new HashMap<>();

    app.await(
        () -> {
          send(heavy, 2000);
          for (String key : heavy) {
            instances.forEach(
                (streams, stream) -> {
                  try {
                    String value = stream.query(streams, "counts", key);
                    int count = value == null ? 0 : Integer.parseInt(value);
                    if (count < answered.getOrDefault(key, 0)) {
                      throw new IllegalStateException("An old value of " + key + ": " + count);
                    }
                    answered.put(key, count);
                  } catch (InvalidStateStoreException elsewhere) {
                    assertThat(elsewhere).hasMessageNotContaining(key);
                  }
                });
          }
          assertThat(app.metric("keys-moved-total")).isGreaterThanOrEqualTo(6);
        });

    awaitExactOutput();
    assertThat(
            heavy.stream().map(key -> TestApplication.partition(active().plan(), key)).distinct())
        .hasSize(4);
    assertThat(app.metric("bytes-moved-total")).isPositive();
    app.await(
        () -> {
          assertThat(app.metric("records-parked")).isZero();
          assertThat(app.metric("plan-version")).isEqualTo(4 * active().version());
        });
    for (String key : heavy) {
      instances.forEach(
          (streams, stream) -> {
            KeyQueryMetadata owner = stream.queryMetadataForKey(streams, key);
            assertThat(owner.partition())
                .isEqualTo(TestApplication.partition(active().plan(), key));
            boolean local =
                streams.metadataForLocalThreads().stream()
                    .flatMap(thread -> thread.activeTasks().stream())
                    .anyMatch(
                        task ->
                            task.topicPartitions()
                                .contains(new TopicPartition(shuffle, owner.partition())));
            if (local) {
              assertThat(stream.<String>query(streams, "counts", key))
                  .isEqualTo(sent.get(key).toString());
            } else {
              assertThatThrownBy(() -> stream.query(streams, "counts", key))
                  .isInstanceOf(InvalidStateStoreException.class);
            }
          });
    }
  }

  @Test
  void takesOverAStoreThatTheDslBuiltAndIsFoundFromAnIdleInstance() {
    List<String> keys = keysOn(Plan.kafkaDefault(4), 3, 8);
    send(keys, 16);
    StreamsBuilder plain = new StreamsBuilder();
    plain.stream(input, Driver.strings())
        .repartition(Repartitioned.<String, String>as("old").withNumberOfPartitions(4))
        .groupByKey()
        .aggregate(
            () -> "0",
            (key, value, count) -> value,
            Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("counts")
                .withCachingDisabled())
        .toStream()
        .to(output);
    app.start(plain, EXACTLY_ONCE);
    awaitExactOutput();
    app.stop();

    // This copy of the topology never runs, so it knows no more than an instance with no tasks.
    counting(Strategy.hash(4), 0);
    BalancedStream<String, String> idle = counts;
    KafkaStreams streams = app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    app.await(
        () -> {
          send(keys, 2000);
          assertThat(app.metric("keys-moved-total")).isGreaterThanOrEqualTo(6);
        });

    awaitExactOutput();
    keys.forEach(
        key ->
            assertThat(idle.queryMetadataForKey(streams, key))
                .isEqualTo(counts.queryMetadataForKey(streams, key)));
  }

  @Test
  void movesABacklogThatNoTrafficFollows() {
    send(keysOn(Plan.kafkaDefault(4), 0, 8), 6000);

    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.putAll(Map.of("num.stream.threads", 4, "max.poll.records", 50));
    app.start(counting(Strategy.hash(4), 2), settings);

    awaitExactOutput();
    assertThat(app.read(output).stream().filter(record -> record.partition() != 0))
        .hasSizeGreaterThan(1500);
  }

  @Test
  void leavesNoKeyBehindInASmallCacheAndMovesLargeState() {
    StreamsBuilder builder = new StreamsBuilder();
    // Each key has more than a record can hold, in two stores.
    String ballast = "x".repeat(700_000);
    Aggregator<String, String, String> count =
        (key, value, last) ->
            (Integer.parseInt(last.replace("x", "")) + 1) + (key.equals("large") ? ballast : "");
    Evenkeel.balance(
            builder.stream(input, Driver.strings()), Strategy.hash(4), Repartitioned.as("keys"))
        .aggregate(() -> "0", count, Materialized.as("first"))
        .aggregate(() -> "0", count, Materialized.as("second"))
        .mapValues((key, value) -> value.replace("x", ""))
        .toTaskPartitions(output, STRINGS);
    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.putAll(Map.of("statestore.cache.max.bytes", 100_000, "commit.interval.ms", 3000));
    app.start(builder, settings);
    send(List.of("large"), 1);
    awaitExactOutput();

    List<String> keys = new ArrayList<>(List.of("large"));
    try (PlanTopic plans = PlanTopic.open(app.kafka.clientConfig())) {
      for (int turn = 1; turn <= 4; turn++) {
        int shift = turn;
        List<String> fresh = IntStream.range(0, 3000).mapToObj(k -> k + "-" + shift).toList();
        keys.addAll(fresh);
        send(fresh, fresh.size());
        List<Integer> slots = IntStream.range(0, 4).mapToObj(slot -> (slot + shift) % 4).toList();
        plans.apply(
            shuffle,
            new Plan(
                KeySpec.SERIALIZED_KEY, 4, new Base.Hash(KeyHash.KAFKA, slots), List.of(), null),
            Moves.KEEP_ORDER);
      }
    }
    send(keys, keys.size());

    awaitExactOutput();
    assertThat(app.metric("bytes-moved-total")).isGreaterThan(2.0 * ballast.length());
  }

  @Test
  void startsAfreshAfterAResetEvenWithFewerPartitions() throws Exception {
    send(List.of("a", "b", "c"), 3);
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    awaitExactOutput();
    app.stop();
    try (Admin admin = Admin.create(app.kafka.clientConfig())) {
      admin
          .deleteTopics(
              admin.listTopics().names().get().stream()
                  .filter(name -> name.startsWith(app.applicationId))
                  .toList())
          .all()
          .get();
      app.await(
          () ->
              assertThat(admin.deleteConsumerGroups(List.of(app.applicationId)).all())
                  .succeedsWithin(Duration.ofSeconds(10)));
    }
    output = app.topics.create("out", 2);
    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.put("state.dir", state.resolve("after-reset").toString());

    app.start(counting(Strategy.hash(2), 0), settings);

    awaitExactOutput();
    assertThat(active().plan().partitions()).isEqualTo(2);
  }

  @Test
  void refusesKeysThatItsRangesCouldNotReadFromTheStart() {
    send(List.of("a"), 1);

    app.start(counting(Strategy.range(4).withKey("city string, zip int"), 0), EXACTLY_ONCE);

    assertThat(app.awaitFailure()).contains("KeyException");
  }

  @Test
  void refusesAStoreThatItWasNotGiven() {
    StreamsBuilder builder = counting(Strategy.hash(4), 0);
    builder.addStateStore(
        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("left"), STRINGS, STRINGS));
    counts.toStream().processValues(Ignoring::new, "left");

    app.start(builder, EXACTLY_ONCE);

    assertThat(app.awaitFailure()).contains("Store left would stay behind");
  }

  @Test
  void findsRangesWithNoRecordsToStartFrom() {
    app.start(counting(Strategy.range(4).withKey("k string"), 0), EXACTLY_ONCE);
    List<String> keys = IntStream.range(100, 500).mapToObj(k -> "k" + k).toList();

    app.await(
        () -> {
          send(keys, 1200);
          assertThat(app.metric("keys-moved-total")).isGreaterThan(200);
        });

    awaitExactOutput();
    assertThat(active().plan().keepsKeyOrder()).isTrue();
  }

  @Test
  void followsPlansThatAreAppliedAndPrunesThoseThatNoTaskNeeds() {
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    List<String> keys = List.of("a", "b", "c");
    send(keys, 3);
    awaitExactOutput();

    try (PlanTopic plans = PlanTopic.open(app.kafka.clientConfig())) {
      Plan first = active().plan();
      Key a = Key.of(KeySpec.SERIALIZED_KEY, (Object) "a".getBytes(UTF_8));
      assertThatThrownBy(
              () ->
                  plans.apply(shuffle, first.withRule(Rule.spread(a, List.of(0, 1))), Moves.ALLOW))
          .hasMessageContaining("Isolate hot keys");
      assertThatThrownBy(
              () ->
                  plans.apply(
                      shuffle, Plan.hash(KeyHash.SQL, KeySpec.parse("id int"), 4), Moves.ALLOW))
          .hasMessageContaining("change its strategy");
      assertThatThrownBy(() -> plans.apply(shuffle, Plan.kafkaDefault(3), Moves.REFUSE))
          .hasMessageContaining("--keep-order");
      for (int i = 0; i < 24; i++) {
        plans.apply(shuffle, first.withRule(Rule.pin(a, i % 4)), Moves.KEEP_ORDER);
        send(keys, 3);
      }
      awaitExactOutput();
      assertThat(plans.prune(shuffle, 1)).isZero();

      app.await(() -> assertThat(plans.versions(shuffle).get(0).version()).isGreaterThan(1));
      assertThat(plans.versions(shuffle)).hasSizeGreaterThanOrEqualTo(20);
      app.stop();
      plans.apply(shuffle, first, Moves.KEEP_ORDER);
    }
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    send(keys, 3);
    awaitExactOutput();
  }

  @Test
  void keepsOrderWithNoStateAndNoTransactions() {
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.balance(
            builder.stream(input, Driver.strings()), Strategy.hash(4), Repartitioned.as("keys"))
        .toStream()
        .to(output);
    app.start(builder, Map.of("evenkeel.sample.interval.ms", 100));
    List<String> heavy = keysOn(Plan.kafkaDefault(4), 2, 8);

    app.await(
        () -> {
          send(heavy, 2000);
          assertThat(app.metric("plan-version")).isGreaterThanOrEqualTo(8);
        });
    send(heavy, 2000);

    app.await(() -> assertThat(app.read(output)).hasSize(total()));
    Map<String, Integer> last = new HashMap<>();
    app.read(output)
        .forEach(
            r ->
                assertThat(Integer.parseInt(r.value()))
                    .isEqualTo(last.merge(r.key(), 1, Integer::sum)));
  }

  @Test
  void aReplayLosesNoWindowWhileKeysMove() {
    Backlog backlog = new Backlog(1, 5000);
    StreamsBuilder builder = new StreamsBuilder();
    AtomicLong latest = new AtomicLong();
    KStream<String, String> slow =
        Evenkeel.balance(
                builder.stream(backlog.write(app), Driver.strings()),
                Strategy.hash(4),
                Repartitioned.as("keys"))
            .processValues(
                () ->
                    new ContextualFixedKeyProcessor<String, String, String>() {
                      @Override
                      public void process(FixedKeyRecord<String, String> record) {
                        LockSupport.parkNanos(2_000_000);
                        latest.accumulateAndGet(context().currentStreamTimeMs(), Math::max);
                        context().forward(record);
                      }
                    })
            .toStream();
    Map<String, Long> windows =
        Backlog.latest(
            Evenkeel.repartitionByKey(slow, Repartitioned.with(STRINGS, STRINGS).withName("again"))
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                .count()
                .toStream());
    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.putAll(Map.of("num.stream.threads", 4, "max.poll.records", 50));

    app.start(builder, settings);

    app.await(() -> assertThat(windows).isEqualTo(backlog.perMinute()));
    assertThat(active().version()).isGreaterThan(1);
    assertThat(latest.get())
        .as("stream time, which control messages must not drag")
        .isLessThanOrEqualTo(Backlog.END + 1);
  }

  @Test
  void goesOnMovingKeysWhileABrokerIsDown() {
    app.close();
    try (LocalKafka cluster = LocalKafka.startThreeBrokers(Map.of())) {
      app = new TestApplication(cluster, state);
      input = app.topics.create("in", 2);
      output = app.topics.create("out", 4);
      shuffle = app.applicationId + "-keys-repartition";
      Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
      settings.put("replication.factor", 3);
      app.start(counting(Strategy.hash(4), 0), settings);
      send(List.of("first"), 1);
      awaitExactOutput();

      for (int broker = 1; broker <= 3; broker++) {
        Plan before = active().plan();
        List<String> heavy = keysOn(before, broker, 8);
        cluster.stop(broker);
        app.await(
            () -> {
              send(heavy, 2000);
              assertThat(active().plan()).isNotEqualTo(before);
            });
        cluster.resume(broker);
        awaitExactOutput();
      }
      assertThat(app.metric("keys-moved-total")).isPositive();
      app.stop();
    }
  }

  @Test
  void refusesStateWithoutTransactions() {
    app.start(counting(Strategy.hash(4), 0), Map.of());

    assertThat(app.awaitFailure()).contains("processing.guarantee=exactly_once_v2");
  }

  @Test
  void refusesAStoreWithAnotherKeyBeforeAnyMove() {
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.balance(
            builder.stream(input, Driver.strings()), Strategy.hash(4), Repartitioned.as("keys"))
        .processValues(
            () ->
                new ContextualFixedKeyProcessor<String, String, String>() {
                  @Override
                  public void process(FixedKeyRecord<String, String> record) {
                    context()
                        .<KeyValueStore<String, String>>getStateStore("last")
                        .put("of all", record.value());
                  }
                },
            Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("last"), STRINGS, STRINGS));
    send(IntStream.range(0, 1000).mapToObj(k -> "k" + k).toList(), 1000);

    app.start(builder, EXACTLY_ONCE);

    assertThat(app.awaitFailure()).contains("Only the record's key may be a key of a store");
  }

  @Test
  void refusesAStoreThatAnotherStreamUsesToo() {
    StreamsBuilder builder = counting(Strategy.hash(4), 0);
    builder.stream(app.topics.create("other", 4)).processValues(Ignoring::new, "counts");

    app.start(builder, EXACTLY_ONCE);

    assertThat(app.awaitFailure()).contains("Store counts moves with the keys of keys");
  }

  @Test
  void refusesAnOutputThatIsCompactedOrTooSmall() {
    output = app.topics.create("out", 4, Map.of("cleanup.policy", "compact"));
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    assertThat(app.awaitFailure()).contains("is compacted", "toStream()");

    output = app.topics.create("out", 3);
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    assertThat(app.awaitFailure()).contains("has no partition for task 3");
  }

  @Test
  void refusesStateWhoseVersionsAreLost() {
    send(List.of("a", "b", "c"), 3);
    app.start(counting(Strategy.hash(4), 0), EXACTLY_ONCE);
    awaitExactOutput();
    app.stop();

    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.put(PlanTopic.TOPIC_CONFIG, app.applicationId + "-other-plans");
    app.start(counting(Strategy.hash(4).withHash(KeyHash.SQL), 0), settings);

    assertThat(app.awaitFailure()).contains("Restore the plan topic, or reset the application");
  }

  private static final class Ignoring<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
    @Override
    public void process(FixedKeyRecord<K, V> record) {}
  }

  /** Counts each key's records, and fails the count of one that comes out of turn. */
  private StreamsBuilder counting(Strategy strategy, int millisEach) {
    StreamsBuilder builder = new StreamsBuilder();
    counts =
        Evenkeel.balance(
                builder.stream(input, Driver.strings()), strategy, Repartitioned.as("keys"))
            .aggregate(
                () -> "0",
                (key, value, count) -> {
                  LockSupport.parkNanos(millisEach * 1_000_000L);
                  return Integer.parseInt(count) + 1 == Integer.parseInt(value) ? value : "-1";
                },
                Materialized.as("counts"));
    counts.toTaskPartitions(output, STRINGS);
    return builder;
  }

  private static List<String> keysOn(Plan plan, int partition, int count) {
    return IntStream.iterate(0, k -> k + 1)
        .mapToObj(k -> "heavy-" + k)
        .filter(key -> TestApplication.partition(plan, key) == partition)
        .limit(count)
        .toList();
  }

  private void send(List<String> keys, int records) {
    for (int i = 0; i < records; i++) {
      String key = keys.get(i % keys.size());
      app.send(
          input,
          Math.floorMod(key.hashCode(), 2),
          System.currentTimeMillis(),
          key,
          sent.merge(key, 1, Integer::sum).toString());
    }
    app.flush();
  }

  private int total() {
    return sent.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void awaitExactOutput() {
    app.await(() -> assertThat(app.read(output).size()).isGreaterThanOrEqualTo(total()));
    assertThat(app.lines(output).stream().sorted().toList())
        .isEqualTo(
            sent.entrySet().stream()
                .flatMap(
                    key ->
                        IntStream.rangeClosed(1, key.getValue())
                            .mapToObj(n -> key.getKey() + "=" + n))
                .sorted()
                .toList());
  }

  private PlanVersion active() {
    try (PlanTopic plans = PlanTopic.open(app.kafka.clientConfig())) {
      return plans.active(shuffle).orElseThrow();
    }
  }
}
