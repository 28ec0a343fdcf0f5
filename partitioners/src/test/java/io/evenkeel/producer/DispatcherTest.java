package io.evenkeel.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.TestPlans;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The per-record path, called as producers of each release call it. */
class DispatcherTest {
  private static final String GOVERNED = "orders";
  private static final String OTHER = "logs";

  private final PlanPartitioner partitioner = new PlanPartitioner();
  private Cluster cluster = Clusters.of(8, Set.of(), GOVERNED, OTHER);
  @TempDir private Path folder;

  @AfterEach
  void close() {
    partitioner.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, 16_384 - 7, 4 * 16_384 - 7, 8 * 16_384 - 7})
  void keylessRecordsOfAnySizeFillEveryPartitionAlike(int valueBytes) {
    configure(Plan.kafkaDefault(8));
    byte[] value = new byte[valueBytes];
    int[] counts = new int[8];

    for (int i = 0; i < 1_000_000; i++) {
      counts[partitioner.partition(GOVERNED, null, null, value, value, cluster)]++;
    }

    assertThat(IntStream.of(counts).max().orElseThrow()).isLessThan(125_000 * 102 / 100);
  }

  @Test
  void keylessRecordsAvoidIsolatedUnassignedAndLeaderlessPartitions() {
    Plan plan = TestPlans.isolate("hot", 6);
    configure(plan, "batch.size", 1);
    Set<Integer> shared = new HashSet<>(Set.of(0, 1, 2, 3, 4, 5));
    shared.remove(partition(GOVERNED, "hot"));
    assertThat(reached(GOVERNED, null)).isEqualTo(shared);

    Integer down = shared.iterator().next();
    cluster = Clusters.of(8, Set.of(down), GOVERNED, OTHER);
    assertThat(reached(GOVERNED, null)).hasSize(4).isSubsetOf(shared).doesNotContain(down);
    assertThat(reached(OTHER, null)).hasSize(7).doesNotContain(down);

    cluster = Clusters.of(8, shared, GOVERNED, OTHER);
    assertThat(reached(GOVERNED, null)).isEqualTo(shared);
  }

  @Test
  void shortLivedProducersStartOnDifferentPartitions() {
    Set<Integer> first = new HashSet<>();
    for (int i = 0; i < 40; i++) {
      configure(Plan.kafkaDefault(8));
      first.add(partition(OTHER, null));
    }

    assertThat(first).hasSizeGreaterThan(3);
  }

  @Test
  void ignoringKeysAppliesToOtherTopicsOnly() {
    configure(Plan.kafkaDefault(8), "partitioner.ignore.keys", "true", "batch.size", "0");

    assertThat(reached(OTHER, "key")).hasSize(8);
    assertThat(reached(GOVERNED, "key")).hasSize(1);
  }

  @Test
  void aRecordAskedAboutTwiceTakesOneTurn() {
    configure(TestPlans.spread("hot", 4, 8), "batch.size", 1);
    Set<Integer> hot = new HashSet<>();
    Set<Integer> keyless = new HashSet<>();

    for (int i = 0; i < 8; i++) {
      hot.add(partitionTwice("hot"));
      keyless.add(partitionTwice(null));
    }

    assertThat(hot).hasSize(4);
    assertThat(keyless).hasSize(8);
  }

  @Test
  void aNewBatchForARecordThatNamedItsPartitionMisplacesNoOther() {
    configure(TestPlans.spread("hot", 2, 8));
    int cold = partition(GOVERNED, "cold");
    Set<Integer> hot = reached(GOVERNED, "hot");

    for (int named = 0; named < 8; named++) {
      partitioner.onNewBatch(GOVERNED, cluster, named);
      assertThat(partition(GOVERNED, "cold")).isEqualTo(cold);
      partitioner.onNewBatch(GOVERNED, cluster, named);
      assertThat(partition(GOVERNED, "hot")).isIn(hot);
    }
  }

  @Test
  void scalarKeysAllocateNothing() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (Plan plan : List.of(TestPlans.range("d", "m"), TestPlans.spread("hot", 4, 8))) {
      configure(plan, "key.serializer", StringSerializer.class);
      for (String topic : List.of(GOVERNED, OTHER)) {
        for (String key : plan.dealsKeyless() ? Arrays.asList("hot", "a", null) : List.of("a")) {
          byte[] bytes = key == null ? null : key.getBytes(UTF_8);
          partitioner.partition(topic, key, bytes, null, null, cluster);
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int i = 0; i < 20_000; i++) {
            partitioner.partition(topic, key, bytes, null, null, cluster);
          }
          assertThat(threads.getCurrentThreadAllocatedBytes() - before)
              .as("bytes for 20,000 records of key %s on %s under %s", key, topic, plan)
              .isLessThan(20_000);
        }
      }
    }
  }

  private void configure(Plan plan, Object... more) {
    Map<String, Object> config =
        Map.of("evenkeel.plan.file", TestProducer.write(folder, plan), "evenkeel.topics", GOVERNED);
    partitioner.configure(TestProducer.with(config, more));
  }

  private int partition(String topic, String key) {
    byte[] bytes = key == null ? null : key.getBytes(UTF_8);
    return partitioner.partition(topic, key, bytes, null, null, cluster);
  }

  private int partitionTwice(String key) {
    partitioner.onNewBatch(GOVERNED, cluster, partition(GOVERNED, key));
    return partition(GOVERNED, key);
  }

  private Set<Integer> reached(String topic, String key) {
    Set<Integer> reached = new HashSet<>();
    for (int i = 0; i < 100; i++) {
      reached.add(partition(topic, key));
    }
    return reached;
  }

  @Test
  void keepsNoMetadataOrMetricsOfTopicsThatTheProducerHasForgotten() throws Exception {
    try (SparkHashPartitioner everyTopic = new SparkHashPartitioner()) {
      everyTopic.configure(Map.of("client.id", "forgetful"));
      List<WeakReference<Cluster>> clusters = new ArrayList<>();
      for (int day = 0; day < 50; day++) {
        Cluster metadata = Clusters.of(4, Set.of(), GOVERNED, "day-" + day);
        clusters.add(new WeakReference<>(metadata));
        everyTopic.partition("day-" + day, 1L, new byte[8], null, null, metadata);
        everyTopic.partition(GOVERNED, 1L, new byte[8], null, null, metadata);
      }

      await()
          .until(
              () -> {
                System.gc();
                return clusters.stream().filter(each -> each.get() != null).count() <= 1;
              });
      MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
      assertThat(beans.queryNames(new ObjectName("kafka.producer:client-id=forgetful,*"), null))
          .extracting(name -> name.getKeyProperty("topic"))
          .containsOnly(GOVERNED, "day-48", "day-49");
      int partition = KeyHash.SQL.partition(Key.of(KeySpec.WHOLE_KEY, 1L), 4);
      String counter =
          "kafka.producer:type=evenkeel-partition-metrics,client-id=forgetful,topic=orders,partition="
              + partition;
      assertThat(beans.getAttribute(new ObjectName(counter), "record-total")).isEqualTo(50.0);
    }
  }

  @Test
  void aThreadThatFetchedAVersionBeforeItWasReplacedDoesNotPlaceByIt() {
    AtomicInteger active = new AtomicInteger(1);
    AtomicReference<Runnable> onChange = new AtomicReference<>();
    CompletableFuture<Boolean> fetched = new CompletableFuture<>();
    CompletableFuture<Boolean> overtaken = new CompletableFuture<>();
    PlanSource source =
        (topic, metrics) ->
            partitions -> {
              int version = active.get();
              if (fetched.complete(true)) {
                overtaken.join();
              }
              return new PlanSource.Versioned(
                  Plan.kafkaDefault(version),
                  PlanVersion.parse(GOVERNED, version, Instant.EPOCH, new byte[0]));
            };
    try (Dispatcher dispatcher =
        new Dispatcher(
            new PartitionerConfig(Map.of("client.id", "overtaken"), PlanPartitioner.class, false),
            changed -> {
              onChange.set(changed);
              return source;
            })) {
      CompletableFuture<TopicRoute> slow =
          CompletableFuture.supplyAsync(() -> dispatcher.route(GOVERNED, cluster));
      fetched.join();
      active.set(2);
      onChange.get().run();
      assertThat(dispatcher.route(GOVERNED, cluster).version().version()).isEqualTo(2);
      overtaken.complete(true);

      assertThat(slow.join().version().version()).isEqualTo(2);
      assertThat(dispatcher.route(GOVERNED, cluster).version().version()).isEqualTo(2);
    }
  }
}
