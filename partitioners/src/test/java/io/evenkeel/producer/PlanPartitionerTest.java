package io.evenkeel.producer;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.evenkeel.key.Key;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.RawPlanTopic;
import io.evenkeel.topic.TestPlans;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where records end up on a broker under each kind of plan. */
@Tag("broker")
class PlanPartitionerTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final String PLAN_TOPIC = RawPlanTopic.newName();
  private static final String HOT = "key-500";

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({
    "hash, WHOLE",
    "hash, ISOLATE",
    "hash, SPREAD",
    "range, WHOLE",
    "range, ISOLATE",
    "range, SPREAD"
  })
  void followsEachKindOfPlanFromAFileAndFromThePlanTopic(String base, HotKeys hotKeys) {
    Random random = new Random(7);
    List<String> keys =
        Stream.generate(() -> random.nextInt(10) < 4 ? HOT : "key-" + (100 + random.nextInt(900)))
            .limit(6000)
            .toList();
    Strategy strategy = base.equals("hash") ? Strategy.hash(8) : Strategy.range(8);
    Plan plan = planFor(strategy.withKey("key string").withHotKeys(hotKeys), keys);
    String topic = TOPICS.create("orders", 8);
    apply(topic, plan);

    try (TestProducer fromFile = TestProducer.ofFile(KAFKA.clientConfig(), folder, plan, topic);
        TestProducer fromTopic = TestProducer.following(KAFKA.clientConfig(), PLAN_TOPIC, topic)) {
      fromFile.sendAll(keys);
      fromTopic.sendAll(keys);
    }

    List<ConsumerRecord<String, String>> stored = read(topic);
    Map<String, Set<Integer>> homes = homes(stored);
    Set<Integer> hot = homes.remove(HOT);
    homes.forEach(
        (key, home) ->
            assertThat(home).containsExactly(plan.router().partition(Key.of(plan.keySpec(), key))));
    if (hotKeys == HotKeys.SPREAD) {
      assertThat(hot).hasSizeGreaterThan(3);
      assertThat(skew(TOPICS.endOffsets(topic))).isLessThan(1.05);
    } else {
      assertThat(hot).hasSize(1);
      assertThat(skew(TOPICS.endOffsets(topic)))
          .isLessThan(1.03 * 8 * Collections.frequency(keys, HOT) / keys.size());
    }
    if (hotKeys == HotKeys.ISOLATE) {
      assertThat(homes.values()).doesNotContain(hot);
    }
    if (base.equals("range")) {
      Map<Integer, List<String>> byPartition =
          stored.stream()
              .collect(
                  groupingBy(ConsumerRecord::partition, mapping(ConsumerRecord::key, toList())));
      assertThat(
              IntStream.range(0, 8)
                  .boxed()
                  .flatMap(p -> byPartition.getOrDefault(p, List.of()).stream().sorted()))
          .isSorted();
    }
  }

  @Test
  void anIsolatedKeyIsAloneAndInOrder() {
    String topic = TOPICS.create("orders", 4);
    try (TestProducer producer = ofFile(TestPlans.isolate(HOT, 4), topic, "batch.size", 200)) {
      producer.sendAll(
          IntStream.range(0, 3000)
              .mapToObj(i -> i % 3 == 0 ? HOT : i % 3 == 1 ? null : "cold-" + i)
              .toList(),
          IntStream.range(0, 3000).mapToObj(String::valueOf).toList());
    }

    List<ConsumerRecord<String, String>> stored = read(topic);
    int home = stored.stream().filter(r -> HOT.equals(r.key())).findAny().orElseThrow().partition();
    assertThat(stored)
        .filteredOn(record -> record.partition() == home)
        .allMatch(record -> HOT.equals(record.key()))
        .extracting(record -> Integer.valueOf(record.value()))
        .hasSize(1000)
        .isSorted();
  }

  @Test
  void aKeySpreadBySubKeyKeepsEachSubKeyInOrder() {
    String topic = TOPICS.create("orders", 8);
    Plan plan = Strategy.hash(8).spread(HOT, 4).withSubKey("value.user long").plan();
    List<String> values =
        IntStream.range(0, 4000)
            .mapToObj(i -> "{\"user\": %03d, \"n\": \"%04d\"}".formatted(100 + i % 200, i))
            .toList();
    try (TestProducer producer = ofFile(plan, topic)) {
      producer.sendAll(Collections.nCopies(values.size(), HOT), values);
    }

    List<ConsumerRecord<String, String>> stored = read(topic);
    assertThat(homes(stored).get(HOT)).hasSize(4);
    assertThat(stored.stream().collect(groupingBy(r -> r.value().split(",", -1)[0])).values())
        .hasSize(200)
        .allSatisfy(
            user -> {
              assertThat(user).extracting(ConsumerRecord::value).hasSize(20).isSorted();
              assertThat(homes(user).get(HOT)).hasSize(1);
            });
  }

  @Test
  void aKeySpreadOverFourFillsThemAlikeFromEightThreads() {
    String topic = TOPICS.create("orders", 8);
    try (TestProducer producer = ofFile(TestPlans.spread(HOT, 4, 8), topic, "batch.size", 1)) {
      Stream.generate(
              () ->
                  CompletableFuture.runAsync(
                      () -> producer.sendAll(Collections.nCopies(250, HOT)),
                      task -> new Thread(task).start()))
          .limit(8)
          .toList()
          .forEach(CompletableFuture::join);
    }

    assertThat(LongStream.of(TOPICS.endOffsets(topic)).filter(count -> count > 0))
        .hasSize(4)
        .allSatisfy(count -> assertThat(count).isCloseTo(500, withinPercentage(5)));
  }

  @Test
  void twentyFourEqualTenantsShareTwelvePartitionsInPairs() {
    Strategy strategy = Strategy.hash(12).withKey("tenant string, id long").groupedBy("tenant");
    List<String> tenants = IntStream.range(0, 24).mapToObj(t -> "tenant-" + t).toList();
    List<String> keys = new ArrayList<>();
    for (int id = 0; id < 20; id++) {
      for (String tenant : tenants) {
        keys.add("{\"tenant\": \"%s\", \"id\": %d}".formatted(tenant, id));
      }
    }
    String topic = TOPICS.create("orders", 12);
    try (TestProducer producer = ofFile(planFor(strategy, tenants), topic)) {
      producer.sendAll(keys);
    }

    assertThat(
            read(topic).stream()
                .collect(
                    groupingBy(
                        ConsumerRecord::partition,
                        mapping(r -> r.key().split(",", -1)[0], toSet())))
                .values())
        .hasSize(12)
        .allSatisfy(pair -> assertThat(pair).hasSize(2));
  }

  @Test
  void aPlanFromNoDataAndAnUngovernedTopicPlaceAsKafkaDoes() {
    String topic = TOPICS.create("orders", 7);
    List<String> keys = IntStream.range(0, 500).mapToObj(i -> "é".repeat(i % 9) + i).toList();
    try (TestProducer plain = new TestProducer(topic, KAFKA.clientConfig());
        TestProducer adopted = ofFile(Strategy.hash(7).plan(), topic);
        TestProducer ungoverned = ofFile(TestPlans.range("m"), topic, "evenkeel.topics", "other")) {
      List<Integer> expected = plain.sendAll(keys);

      assertThat(adopted.sendAll(keys)).isEqualTo(expected);
      assertThat(ungoverned.sendAll(keys)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void keylessRecordsFillWholeBatchesOnEveryPartition(boolean governed) {
    String topic = TOPICS.create("logs", 8);
    String topics = governed ? topic : "other";
    try (TestProducer producer = ofFile(Plan.kafkaDefault(8), topic, "evenkeel.topics", topics)) {
      List<Integer> sent = producer.sendAll(Collections.nCopies(50_000, null));

      long turns =
          IntStream.range(1, sent.size()).filter(i -> !sent.get(i).equals(sent.get(i - 1))).count();
      // Each takes 13 bytes of a batch of 16 KiB.
      assertThat(turns).isCloseTo(50_000 * 13 / 16_384, withinPercentage(15));
    }
    assertThat(skew(TOPICS.endOffsets(topic))).isLessThan(1.25);
  }

  @Test
  void aFilePlanIsCheckedAgainstItsTopic() {
    String compacted = TOPICS.create("customers", 4, Map.of("cleanup.policy", "compact"));
    try (TestProducer tooWide = ofFile(Plan.kafkaDefault(16), compacted);
        TestProducer splitting = ofFile(TestPlans.spread(HOT, 2, 4), compacted)) {
      assertThatThrownBy(() -> tooWide.send("a")).hasMessageContainingAll("has 16", "has 4");
      assertThatThrownBy(() -> splitting.send("a"))
          .hasMessageContainingAll("is compacted", "splits keys");
    }
    assertThat(TOPICS.endOffsets(compacted)).containsOnly(0);
  }

  @Test
  void aCompactedTopicMovesFromAFileToThePlanTopicIfItsRecordsBearThePlanOut() {
    String topic = TOPICS.create("customers", 4, Map.of("cleanup.policy", "compact"));
    Plan plan = TestPlans.range("h", "p");
    try (TestProducer producer = ofFile(plan, topic)) {
      producer.sendAll(Collections.nCopies(2000, "i"));
      producer.sendAll(List.of("a", "o", "z"));
    }

    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), PLAN_TOPIC)) {
      assertThatThrownBy(() -> plans.apply(topic, TestPlans.range("h", "n"), Moves.ALLOW))
          .hasMessageContainingAll(
              "compacted", "offset 2000 of partition 1 belongs on partition 2");
      Plan ofLongs = Strategy.hash(4).withKey("id long").plan();
      assertThatThrownBy(() -> plans.apply(topic, ofLongs, Moves.ALLOW))
          .hasMessageContaining("does not fit the plan");

      assertThat(plans.apply(topic, plan, Moves.REFUSE).version()).isEqualTo(1);
    }
  }

  static Plan planFor(Strategy strategy, List<String> keys) {
    KeySummary summary = strategy.newSummary();
    keys.forEach(key -> summary.add(Key.of(strategy.keySpec(), key), 1));
    return strategy.plan(summary);
  }

  private TestProducer ofFile(Plan plan, String topic, Object... more) {
    return TestProducer.ofFile(KAFKA.clientConfig(), folder, plan, topic, more);
  }

  private static void apply(String topic, Plan plan) {
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), PLAN_TOPIC)) {
      plans.apply(topic, plan, Moves.REFUSE);
    }
  }

  private static List<ConsumerRecord<String, String>> read(String topic) {
    return TOPICS.read(topic, new StringDeserializer(), new StringDeserializer());
  }

  private static Map<String, Set<Integer>> homes(List<ConsumerRecord<String, String>> records) {
    return records.stream()
        .collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::partition, toSet())));
  }

  private static double skew(long[] counts) {
    var statistics = LongStream.of(counts).summaryStatistics();
    return statistics.getMax() / statistics.getAverage();
  }
}
