package io.evenkeel.consumer;

import static io.evenkeel.consumer.MovingTopic.pollUntil;
import static io.evenkeel.consumer.MovingTopic.reaches;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.internals.order.Stamp;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.serialization.UUIDDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
@SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the assertions.
class OrderedConsumerTest {
  private final MovingTopic topic = new MovingTopic();

  @AfterEach
  void close() {
    topic.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aPartitionIsHeldUntilTheKeysOldRecordsAreCommittedWhateverTheUserPauses(String protocol)
      throws Exception {
    Producer<String, String> producer = moved(1);
    Consumer<String, String> consumer = topic.consumer("group.protocol", protocol);
    consumer.subscribe(List.of(topic.name));
    long old = topic.topics.endOffsets(topic.name)[0];

    assertThat(pollUntil(consumer, records -> records.size() == old && topic.isHeld()))
        .allMatch(record -> record.partition() == 0);
    assertThat(MovingTopic.metric(topic.name, "waits-for"))
        .isEqualTo(
            "%s-1 at offset 0 waits for a commit of offset %d of partition 0 (now 0)"
                .formatted(topic.name, old));
    assertThat(MovingTopic.metric(topic.name, "held-partitions")).isEqualTo(1.0);
    assertThat(consumer.paused()).isEmpty();
    assertThat(consumer.position(topic.partition(1))).isZero();

    consumer.resume(consumer.assignment());
    topic.send(producer, "calm", "passes");
    assertThat(pollUntil(consumer, reaches(2))).hasSize(1);

    consumer.pause(List.of(topic.partition(1)));
    consumer.commitSync();
    assertThat(pollUntil(consumer, records -> !topic.isHeld())).isEmpty();
    assertThat(consumer.paused()).containsExactly(topic.partition(1));
    consumer.resume(consumer.paused());
    assertThat(pollUntil(consumer, reaches(1))).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void autoCommitOpensTheGateButNeverTakesInWhatIsBeingHandled(String protocol) throws Exception {
    moved(1);
    Consumer<String, String> consumer =
        topic.consumer(
            "group.protocol",
            protocol,
            "enable.auto.commit",
            true,
            "auto.commit.interval.ms",
            0,
            "max.poll.records",
            1);
    consumer.subscribe(List.of(topic.name));

    List<ConsumerRecord<String, String>> records =
        pollUntil(
            consumer,
            polled -> {
              if (!polled.isEmpty()) {
                ConsumerRecord<String, String> last = polled.get(polled.size() - 1);
                if (last.partition() == 1) {
                  assertThat(committed(consumer, 1)).isZero();
                }
              }
              return reaches(1).test(polled);
            });

    assertThat(records)
        .extracting(ConsumerRecord::partition)
        .isSorted()
        .hasSize(topic.read().size());
    consumer.close();
    assertThat(committed(topic.consumer(), 1)).isEqualTo(1);
  }

  @Test
  void seekingPastTheRecordEndsAHoldAndSeekingBackDoesNot() {
    topic.sendUntilOn(1, moved(1));
    Consumer<String, String> consumer = topic.consumer();
    consumer.assign(List.of(topic.partition(1)));
    pollUntil(consumer, records -> topic.isHeld());

    consumer.seekToBeginning(consumer.assignment());
    assertThat(consumer.poll(Duration.ofMillis(300))).isEmpty();
    consumer.seek(topic.partition(1), 1);

    assertThat(pollUntil(consumer, reaches(1)))
        .extracting(ConsumerRecord::offset)
        .containsExactly(1L);
  }

  @Test
  void anAbortedTailAndCommitMarkersHoldNobodyUpAndAnAbortedStampIsRepeated() {
    Producer<String, String> producer = topic.producer("transactional.id", topic.name);
    producer.initTransactions();
    producer.beginTransaction();
    topic.send(producer, "hot", "first");
    producer.commitTransaction();
    topic.move(1);
    producer.beginTransaction();
    topic.sendUntilOn(1, producer);
    producer.abortTransaction();
    producer.beginTransaction();
    topic.send(producer, "hot", "second");
    producer.commitTransaction();
    Consumer<String, String> consumer = topic.consumer("isolation.level", "read_committed");
    consumer.subscribe(List.of(topic.name));

    assertThat(pollUntil(consumer, records -> !records.isEmpty() && topic.isHeld()))
        .extracting(ConsumerRecord::value)
        .containsExactly("first");
    consumer.commitSync(Map.of(topic.partition(0), new OffsetAndMetadata(1, "kept")));

    assertThat(pollUntil(consumer, reaches(1)))
        .extracting(ConsumerRecord::value)
        .containsExactly("second");
    OffsetAndMetadata settled =
        consumer.committed(Set.of(topic.partition(0))).get(topic.partition(0));
    assertThat(settled.metadata()).isEqualTo("kept");
    consumer.commitSync(Map.of(topic.partition(0), new OffsetAndMetadata(1)));
    assertThat(committed(consumer, 0))
        .as("after a repeated commit")
        .isEqualTo(settled.offset())
        .isGreaterThan(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void anInterruptAtAStampLosesNoRecord(String protocol) {
    Producer<String, String> producer = topic.producer();
    IntStream.range(0, 5)
        .forEach(i -> producer.send(new ProducerRecord<>(topic.name, 1, "other", "before")));
    producer.flush();
    moved(1);
    Consumer<String, String> consumer =
        topic.consumer(
            "group.protocol", protocol, "interceptor.classes", InterruptingOnce.class.getName());
    consumer.assign(List.of(topic.partition(1)));

    assertThatThrownBy(() -> pollUntil(consumer, records -> false))
        .isInstanceOf(InterruptException.class);
    assertThat(Thread.interrupted()).isTrue();

    assertThat(pollUntil(consumer, records -> records.size() == 5 && topic.isHeld()))
        .extracting(ConsumerRecord::value)
        .containsOnly("before");
  }

  /** Interrupts the thread as it takes its first records. */
  public static final class InterruptingOnce implements ConsumerInterceptor<String, String> {
    private boolean done;

    @Override
    public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
      if (!done && !records.isEmpty()) {
        done = true;
        Thread.currentThread().interrupt();
      }
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void deletedRecordsHoldNobodyUp() throws Exception {
    moved(1);
    try (Admin admin = Admin.create(topic.config())) {
      admin.deleteRecords(Map.of(topic.partition(0), RecordsToDelete.beforeOffset(-1))).all().get();
    }
    Consumer<String, String> consumer = topic.consumer();
    consumer.subscribe(List.of(topic.name));

    assertThat(pollUntil(consumer, reaches(1))).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAddedPartitionIsReadFromItsStartUnderKafkasDefaults(boolean restarts) {
    Producer<String, String> producer = topic.producer();
    topic.sendUntilOn(0, producer);
    Object[] defaults = {"auto.offset.reset", "latest", "enable.auto.commit", true};
    Consumer<String, String> first = topic.consumer(defaults);
    first.subscribe(List.of(topic.name));
    pollUntil(first, records -> committed(first, 0) > 0);
    if (restarts) {
      first.close();
    }
    topic.topics.grow(topic.name, 4);
    topic.move(3);
    topic.sendUntilOn(3, producer);
    Consumer<String, String> consumer = restarts ? topic.consumer(defaults) : first;
    consumer.subscribe(List.of(topic.name));

    assertThat(pollUntil(consumer, reaches(3)))
        .extracting(ConsumerRecord::partition)
        .isSorted()
        .hasSize(topic.read().size() - 1);
  }

  @Test
  void aMirrorsStampsHoldNothing() {
    moved(1);
    String mirror = topic.topics.create("mirror", 3);
    try (Producer<String, String> copier =
        new KafkaProducer<>(topic.config(), new StringSerializer(), new StringSerializer())) {
      topic.read().stream()
          .filter(record -> record.partition() == 1)
          .forEach(
              record ->
                  copier.send(
                      new ProducerRecord<>(
                          mirror, 1, record.key(), record.value(), record.headers())));
    }
    Consumer<String, String> consumer = topic.consumer();
    consumer.subscribe(List.of(mirror));

    assertThat(pollUntil(consumer, reaches(1)))
        .singleElement()
        .matches(record -> record.headers().lastHeader(Stamp.HEADER) != null);
  }

  @Test
  void aRecordThatCannotBeDeserializedStillWaitsItsTurn() {
    moved(1);
    Consumer<String, String> consumer =
        topic.consumer("value.deserializer", UUIDDeserializer.class);
    consumer.assign(List.of(topic.partition(1)));

    assertThat(pollUntil(consumer, records -> topic.isHeld())).isEmpty();
    consumer.commitSync(
        Map.of(topic.partition(0), new OffsetAndMetadata(topic.topics.endOffsets(topic.name)[0])));
    assertThatThrownBy(() -> pollUntil(consumer, reaches(1)))
        .isInstanceOf(RecordDeserializationException.class);
  }

  @Test
  void aGroupWithNoGateStopsTheChangeUnlessItNeedsNoOrder() {
    try (Consumer<String, String> plain =
            new KafkaConsumer<>(
                topic.config("group.id", topic.name + "-audit"),
                new StringDeserializer(),
                new StringDeserializer());
        PlanTopic told =
            PlanTopic.open(
                topic.config(
                    PlanTopic.UNORDERED_GROUPS_CONFIG, "other, " + topic.name + "-audit"))) {
      Consumer<String, String> gated = topic.consumer();
      for (Consumer<String, String> consumer : List.of(plain, gated)) {
        consumer.subscribe(List.of(topic.name));
        pollUntil(consumer, records -> !consumer.assignment().isEmpty());
      }

      assertThatThrownBy(() -> topic.move(1))
          .hasMessageContaining("out of order: " + topic.name + "-audit. ");
      assertThat(told.apply(topic.name, MovingTopic.plan(1), Moves.KEEP_ORDER).keepsOrder())
          .isTrue();
    }
  }

  @Test
  void withNoGroupItIsRefused() {
    assertThatThrownBy(
            () ->
                new OrderedConsumer<>(
                    topic.config(), new StringDeserializer(), new StringDeserializer()))
        .hasMessageContaining("group.id");
  }

  @Test
  void streamsReadsInOrderOrIsRefused(@TempDir Path state) {
    moved(1);
    Queue<Integer> partitions = new ConcurrentLinkedQueue<>();
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(topic.name, Consumed.with(Serdes.String(), Serdes.String()))
        .process(
            () ->
                new ContextualProcessor<String, String, Void, Void>() {
                  @Override
                  public void process(Record<String, String> record) {
                    LockSupport.parkNanos(context().taskId().partition() == 0 ? 5_000_000 : 0);
                    partitions.add(context().taskId().partition());
                  }
                });
    Properties config = new Properties();
    config.putAll(
        topic.config(
            "application.id",
            topic.name,
            "state.dir",
            state.toString(),
            "num.stream.threads",
            3,
            "processing.guarantee",
            "exactly_once_v2"));
    int written = topic.read().size();

    try (KafkaStreams streams =
        new KafkaStreams(builder.build(), config, Evenkeel.orderedClients(config))) {
      streams.start();
      await().atMost(MovingTopic.PATIENCE).until(() -> partitions.size() >= written);
    }

    assertThat(List.copyOf(partitions)).isSorted().endsWith(1);
    assertThatThrownBy(() -> Evenkeel.orderedClients(Map.of("group.protocol", "streams")))
        .hasMessageContaining("group.protocol=classic");
  }

  /** Writes the hot key before and after a move, the last time to its new partition. */
  private Producer<String, String> moved(int partition) {
    Producer<String, String> producer = topic.producer();
    IntStream.range(0, 100).forEach(i -> topic.send(producer, "hot", "old"));
    topic.move(partition);
    topic.sendUntilOn(partition, producer);
    return producer;
  }

  private long committed(Consumer<String, String> consumer, int partition) {
    OffsetAndMetadata offset =
        consumer.committed(Set.of(topic.partition(partition))).get(topic.partition(partition));
    return offset == null ? 0 : offset.offset();
  }
}
