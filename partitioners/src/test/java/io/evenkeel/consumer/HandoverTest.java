package io.evenkeel.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.internals.Threads;
import io.evenkeel.internals.order.OrderSettings;
import io.evenkeel.internals.order.Stamp;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a {@link PlannedProducer} writes across an ordered change. */
@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
@SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the assertions.
class HandoverTest {
  private final MovingTopic topic = new MovingTopic();

  @AfterEach
  void close() {
    topic.close();
  }

  @Test
  void manyThreadsAndCallbacksKeepEachOnesOrder() throws Exception {
    Producer<String, String> producer = topic.producer();
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Boolean> chainEnded = new CompletableFuture<>();
    chain(producer, 0, stop, chainEnded);
    List<Thread> threads =
        IntStream.range(0, 4)
            .mapToObj(
                id ->
                    Threads.start(
                        "sender",
                        () -> {
                          for (int i = 0; !stop.get(); i++) {
                            topic.send(producer, "hot", id + " " + i);
                            Threads.pause(2);
                          }
                        }))
            .toList();
    for (int partition : List.of(1, 2, 0)) {
      topic.move(partition);
      topic.sendUntilOn(partition, producer);
    }
    stop.set(true);
    for (Thread thread : threads) {
      thread.join();
    }
    chainEnded.get();
    producer.flush();

    Map<String, List<Integer>> numbers = replay();
    assertThat(numbers)
        .hasSize(5)
        .allSatisfy(
            (sender, own) ->
                assertThat(own).isEqualTo(IntStream.range(0, own.size()).boxed().toList()));
  }

  @Test
  void producersThatTakeTurnsOnAKeyKeepItsOrder() throws Exception {
    List<Producer<String, String>> producers =
        List.of(
            topic.producer("default.api.timeout.ms", 30_001),
            topic.producer("default.api.timeout.ms", 30_002));
    topic.sendUntilOn(0, producers.get(0));
    CompletableFuture<?> changes =
        CompletableFuture.runAsync(
            () -> List.of(1, 2, 0, 2, 1).forEach(topic::move),
            work -> Threads.start("changes", work));
    int turns = 0;
    for (int partition = -1; !changes.isDone() || partition != 1; turns++) {
      partition = topic.send(producers.get(turns % 2), "hot", "both " + turns).get().partition();
    }
    changes.get();

    assertThat(replay().get("both")).isEqualTo(IntStream.range(0, turns).boxed().toList());
  }

  @Test
  void aMovedRecordWaitsAsItWasSentAndOthersPassIt() throws Exception {
    Map<String, Object> config = topic.writing("interceptor.classes", Counting.class.getName());
    StringBuilder value = new StringBuilder();
    try (Producer<String, StringBuilder> producer =
        new PlannedProducer<>(config, null, (name, text) -> text.toString().getBytes(UTF_8))) {
      producer.send(new ProducerRecord<>(topic.name, "hot", value)).get();
      topic.move(1);
      await()
          .atMost(MovingTopic.PATIENCE)
          .pollInterval(Duration.ofMillis(5))
          .until(() -> metric(config, "plan-version").equals(2.0));

      Future<RecordMetadata> moved =
          producer.send(new ProducerRecord<>(topic.name, "hot", value.append("as sent")));
      producer.send(new ProducerRecord<>(topic.name, "calm", value.append(", and changed")));
      producer.flush();

      assertThat(moved).isDone();
    }
    assertThat(topic.read())
        .extracting(ConsumerRecord::value)
        .containsExactly("", "as sent", "as sent, and changed");
    assertThat(Counting.CALLS).hasValue(6);
  }

  @Test
  void aWaitingRecordKeepsItsBytesAndFailsCleanlyOnClose() throws Exception {
    topic.move(1);
    byte[] buffer = {'a'};
    try (Producer<String, byte[]> producer =
        new PlannedProducer<>(topic.writing("value.serializer", ByteArraySerializer.class))) {
      for (; buffer[0] < 'd'; buffer[0]++) {
        producer.send(new ProducerRecord<>(topic.name, "hot", buffer));
      }
    }
    assertThat(topic.read()).extracting(ConsumerRecord::value).containsExactly("a", "b", "c");

    topic.move(2);
    Producer<String, String> closing = topic.producer();
    Future<RecordMetadata> waiting =
        closing.send(
            new ProducerRecord<>(topic.name, "hot", "lost"),
            (metadata, failure) -> closing.close());
    closing.close(Duration.ZERO);

    assertThat(waiting).isDone();
    assertThatThrownBy(() -> topic.send(closing, "hot", "late"))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aProducerThatStartsLongAfterAChangeNamesNoRecordThatCameSince() throws Exception {
    topic.sendUntilOn(0, topic.producer());
    PlanVersion version = topic.move(1);
    await()
        .atMost(MovingTopic.PATIENCE)
        .until(() -> Instant.now().isAfter(version.publishedAt().plus(OrderSettings.FENCE)));
    Producer<String, String> late = topic.producer();
    late.send(new ProducerRecord<>(topic.name, 0, "other", "since")).get();

    topic.sendUntilOn(1, late);
    topic.sendUntilOn(1, late);

    assertThat(stamps()).containsExactly(Map.of(0, 1L));
  }

  @Test
  void withTheHistoryPrunedOrClocksAheadItNamesAllThatCouldComeFirst() throws Exception {
    Producer<String, String> producer = topic.producer();
    producer
        .send(
            new ProducerRecord<>(
                topic.name, null, System.currentTimeMillis() + 600_000, "hot", "ahead"))
        .get();
    topic.sendUntilOn(0, producer);
    topic.send(producer, "calm", "").get();
    topic.move(1);
    assertThat(topic.plans.prune(topic.name, 1)).isEqualTo(1);

    topic.sendUntilOn(1, topic.producer());

    assertThat(stamps()).containsExactly(Map.of(0, 2L, 2, 1L));
  }

  @Test
  void aBarePartitionerNeverFollowsAnOrderedChange() throws Exception {
    Map<String, Object> config = topic.writing("partitioner.class", PlanPartitioner.class);
    try (Producer<String, String> running = new KafkaProducer<>(config)) {
      topic.sendUntilOn(0, running);
      topic.move(1);
      topic.plans.apply(
          topic.name, MovingTopic.plan(1).withSubKey(KeySpec.parse("key string")), Moves.REFUSE);
      await()
          .atMost(MovingTopic.PATIENCE)
          .until(
              () ->
                  topic.send(running, "hot", "").get().partition() == 0
                      && !metric(config, "rejected-plans-total").equals(0.0));
      try (Producer<String, String> fresh =
          new KafkaProducer<>(topic.writing("partitioner.class", PlanPartitioner.class))) {
        assertThatThrownBy(() -> topic.send(fresh, "hot", ""))
            .hasMessageContaining("PlannedProducer");
      }
      assertThat(topic.topics.endOffsets(topic.name)[1]).isZero();

      topic.plans.apply(topic.name, MovingTopic.plan(1), Moves.ALLOW);
      topic.sendUntilOn(1, running);
    }
  }

  @Test
  void whatCannotKeepOrderIsRefused() {
    topic.sendUntilOn(0, topic.producer());
    Plan inTurn =
        MovingTopic.plan(0).withRule(Rule.spread(MovingTopic.pin("hot", 0).key(), List.of(0, 1)));
    String unplanned = topic.topics.create("unplanned", 3);
    String compacted = topic.topics.create("compacted", 3, Map.of("cleanup.policy", "compact"));
    topic.plans.apply(compacted, MovingTopic.plan(0), Moves.REFUSE);
    try (Producer<String, String> plain =
        new KafkaProducer<>(topic.config(), new StringSerializer(), new StringSerializer())) {
      List.of(unplanned, compacted)
          .forEach(name -> plain.send(new ProducerRecord<>(name, 0, "hot", "")));
    }

    assertThatThrownBy(() -> topic.plans.apply(topic.name, inTurn, Moves.KEEP_ORDER))
        .hasMessageContaining("in turn");
    assertThatThrownBy(() -> topic.plans.apply(unplanned, MovingTopic.plan(1), Moves.KEEP_ORDER))
        .hasMessageContaining("only from a plan that the writers follow");
    assertThatThrownBy(() -> topic.plans.apply(compacted, MovingTopic.plan(1), Moves.KEEP_ORDER))
        .hasMessageContaining("compacted");
    assertThatThrownBy(() -> topic.producer("acks", "1")).hasMessageContaining("acks=all");
    assertThatThrownBy(() -> topic.producer("enable.idempotence", false))
        .hasMessageContaining("idempotence");
    assertThatThrownBy(() -> topic.producer("max.in.flight.requests.per.connection", 6))
        .isInstanceOf(ConfigException.class);
  }

  @Test
  void aSamplerKeepsAnOrderedTopicBalanced() throws Exception {
    Producer<String, String> producer = topic.producer();
    Sampler sampler =
        Sampler.of(Strategy.hash(3).withHotKeys(HotKeys.ISOLATE))
            .withTarget(topic.name)
            .withMoves(Moves.KEEP_ORDER)
            .withInterval(Duration.ofMillis(300))
            .withCoolDown(Duration.ZERO);
    Router router = MovingTopic.plan(0).router();
    List<String> colliding =
        IntStream.range(0, 100)
            .mapToObj(i -> "k" + i)
            .filter(key -> router.partition("", key, key.getBytes(UTF_8), null, null) == 1)
            .limit(6)
            .toList();
    Thread following = Threads.start("sampler", () -> sampler.follow(topic.config(), topic.name));
    AtomicInteger sent = new AtomicInteger();
    try {
      await()
          .atMost(MovingTopic.PATIENCE)
          .pollInterval(Duration.ofMillis(20))
          .until(
              () -> {
                for (int i = 0; i < 10; i++) {
                  colliding.forEach(
                      key -> topic.send(producer, key, key + " " + sent.getAndIncrement()));
                }
                return topic.topics.endOffsets(topic.name)[0] > 0;
              });
    } finally {
      following.interrupt();
      following.join();
    }
    producer.flush();

    assertThat(topic.plans.active(topic.name).orElseThrow().keepsOrder()).isTrue();
    assertThat(replay()).hasSize(6).allSatisfy((key, numbers) -> assertThat(numbers).isSorted());
    assertThatThrownBy(
            () ->
                Sampler.of(Strategy.hash(3).withHotKeys(HotKeys.SPREAD))
                    .withMoves(Moves.KEEP_ORDER)
                    .sample(topic.config(), topic.name))
        .hasMessageContaining("in turn");
  }

  /** Counts its calls, of either kind. */
  public static final class Counting implements ProducerInterceptor<String, StringBuilder> {
    static final AtomicInteger CALLS = new AtomicInteger();

    @Override
    public ProducerRecord<String, StringBuilder> onSend(
        ProducerRecord<String, StringBuilder> record) {
      CALLS.incrementAndGet();
      return record;
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
      CALLS.incrementAndGet();
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  private void chain(
      Producer<String, String> producer,
      int number,
      AtomicBoolean stop,
      CompletableFuture<Boolean> ended) {
    producer.send(
        new ProducerRecord<>(topic.name, "hot", "callback " + number),
        (metadata, failure) -> {
          if (failure != null) {
            ended.completeExceptionally(failure);
          } else if (stop.get()) {
            ended.complete(true);
          } else {
            chain(producer, number + 1, stop, ended);
          }
        });
  }

  /** Each sender's numbers, as a new group gets them. */
  private Map<String, List<Integer>> replay() {
    int written = topic.read().size();
    Consumer<String, String> consumer = topic.consumer("enable.auto.commit", true);
    consumer.subscribe(List.of(topic.name));
    return MovingTopic.pollUntil(consumer, records -> records.size() == written).stream()
        .map(record -> record.value().split(" ", -1))
        .filter(words -> words.length == 2)
        .collect(
            Collectors.groupingBy(
                words -> words[0],
                Collectors.mapping(words -> Integer.valueOf(words[1]), Collectors.toList())));
  }

  private List<Map<Integer, Long>> stamps() {
    return topic.read().stream()
        .flatMap(record -> Stream.ofNullable(record.headers().lastHeader(Stamp.HEADER)))
        .<Map<Integer, Long>>map(header -> Stamp.read(header.value()).offsets())
        .toList();
  }

  private Object metric(Map<String, Object> producer, String name) throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .getAttribute(
            new ObjectName(
                "kafka.producer:type=evenkeel-topic-metrics,client-id=%s,topic=%s"
                    .formatted(producer.get("client.id"), topic.name)),
            name);
  }
}
