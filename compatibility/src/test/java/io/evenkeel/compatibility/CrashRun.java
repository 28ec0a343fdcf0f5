package io.evenkeel.compatibility;

import static org.awaitility.Awaitility.await;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.awaitility.core.ConditionFactory;

/**
 * The topics and processes of one run of an application, by default {@link OperatorsApplication}.
 */
final class CrashRun implements AutoCloseable {
  private static final Serde<String> STRINGS = Serdes.String();

  final String input;
  final String table;
  final String results;
  final String sorted;

  private final String id;
  private final KafkaRelease release;
  private final Path folder;
  private final Topics topics;
  private final Admin admin;
  private final Producer<String, String> producer;
  private final Properties config = new Properties();
  private final List<Process> running = new ArrayList<>();
  private final Map<Process, Path> homes = new HashMap<>();
  private Class<?> application = OperatorsApplication.class;
  private int started;

  /** Creates a run's topics. Their names start with the id, which is the application's. */
  CrashRun(
      LocalKafka kafka,
      String id,
      KafkaRelease release,
      Map<String, String> settings,
      Path folder) {
    this.id = id;
    this.release = release;
    this.folder = folder;
    topics = Topics.of(kafka);
    admin = Admin.create(kafka.clientConfig());
    producer =
        new KafkaProducer<>(kafka.clientConfig(), STRINGS.serializer(), STRINGS.serializer());
    // Stored fixtures have timestamps that retention would not spare.
    Map<String, String> forever = Map.of("retention.ms", "-1");
    input = topics.createNamed(id + "-input", 3, forever);
    table = topics.createNamed(id + "-table", 3, forever);
    results = topics.createNamed(id + "-results", 1, forever);
    sorted = topics.createNamed(id + "-sorted", 3, forever);
    config.putAll(kafka.clientConfig());
    config.putAll(Map.of("input", input, "table", table, "results", results, "sorted", sorted));
    config.put("application.id", id);
    config.put("default.key.serde", Serdes.StringSerde.class.getName());
    config.put("default.value.serde", Serdes.StringSerde.class.getName());
    config.put("dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class.getName());
    config.put("commit.interval.ms", "200");
    config.put("max.poll.records", "200");
    // The survivor takes over this soon after a kill.
    config.put("session.timeout.ms", "4000");
    config.put("heartbeat.interval.ms", "300");
    config.putAll(settings);
    if ("streams".equals(config.get("group.protocol"))) {
      // The broker sets these.
      config.keySet().removeAll(Set.of("heartbeat.interval.ms", "session.timeout.ms"));
    }
  }

  /** A broker that notices a dead instance within seconds, under either group protocol. */
  static LocalKafka startBroker() {
    return LocalKafka.start(
        Map.of(
            "transaction.abort.timed.out.transaction.cleanup.interval.ms", "250",
            "group.streams.min.heartbeat.interval.ms", "300",
            "group.streams.heartbeat.interval.ms", "300",
            "group.streams.min.session.timeout.ms", "4000",
            "group.streams.session.timeout.ms", "4000",
            "group.streams.num.standby.replicas", "1"));
  }

  /** Runs another application, whose main method calls {@link Instance#run}. */
  CrashRun of(Class<?> other) {
    application = other;
    return this;
  }

  /** Spares the application the rebalance that follows when it has created the topic itself. */
  void createRepartitionTopic(String name, int partitions) {
    topics.createNamed(id + "-" + name + "-repartition", partitions, Map.of("retention.ms", "-1"));
  }

  /** Starts an instance with an empty state folder. */
  void startInstance() throws IOException {
    startInstance(release.classPath());
  }

  /** As {@link #startInstance()}, from this class path. */
  void startInstance(List<Path> classPath) throws IOException {
    start(classPath, Files.createDirectory(folder.resolve("instance-" + ++started)));
  }

  /** Starts an instance on the state folder of the one that was started last. */
  void restartInstance() throws IOException {
    start(release.classPath(), folder.resolve("instance-" + started));
  }

  private void start(List<Path> classPath, Path home) throws IOException {
    config.put("state.dir", home.toString());
    Path settings = home.resolve("streams.properties");
    try (Writer file = Files.newBufferedWriter(settings)) {
      config.store(file, null);
    }
    Process process =
        Jvm.current().start(classPath, application.getName(), log(), settings.toString());
    running.add(process);
    homes.put(process, home);
  }

  /** Sends SIGKILL to the instance that has run longest. */
  void killInstance() {
    running.remove(0).destroyForcibly().onExit().join();
  }

  /**
   * Starts an instance in place of one that has halted itself, and returns whether there was one.
   */
  boolean reviveCrashed(boolean wipeState) throws IOException {
    Process dead = running.stream().filter(process -> !process.isAlive()).findAny().orElse(null);
    if (dead == null) {
      return false;
    }
    running.remove(dead);
    if (wipeState) {
      startInstance();
    } else {
      start(release.classPath(), homes.get(dead));
    }
    return true;
  }

  void send(List<ProducerRecord<String, String>> records) throws Exception {
    for (var sent : records.stream().map(producer::send).toList()) {
      sent.get();
    }
  }

  void awaitEveryInstanceBusy() {
    awaitBusyThreads(running.size());
  }

  void awaitBusyThreads(int threads) {
    patiently()
        .ignoreExceptionsInstanceOf(ExecutionException.class)
        .until(
            () ->
                admin.describeConsumerGroups(List.of(id)).all().get().values().stream()
                        .filter(group -> group.groupState() == GroupState.STABLE)
                        .flatMap(group -> group.members().stream())
                        .filter(member -> !member.assignment().topicPartitions().isEmpty())
                        .count()
                    == threads);
  }

  void awaitInputCommitted(long records) {
    patiently().pollInterval(Duration.ofMillis(50)).until(() -> inputCommitted() >= records);
  }

  long inputCommitted() throws Exception {
    return committed(input);
  }

  long committed(String topic) throws Exception {
    return admin
        .listConsumerGroupOffsets(id)
        .partitionsToOffsetAndMetadata()
        .get()
        .entrySet()
        .stream()
        .filter(offset -> offset.getKey().topic().equals(topic))
        .mapToLong(offset -> offset.getValue().offset())
        .sum();
  }

  /** All that the instances have printed. */
  List<String> logged() throws IOException {
    return Files.readAllLines(log());
  }

  /** A wait that ends as soon as an instance gives up. */
  ConditionFactory patiently() {
    return unless(() -> !running.stream().allMatch(Process::isAlive))
        .pollInterval(Duration.ofMillis(500));
  }

  /** As above, for instances that may halt themselves. It polls on the caller's thread. */
  ConditionFactory despiteCrashes() {
    return unless(() -> false).pollInSameThread().pollInterval(Duration.ofMillis(50));
  }

  private ConditionFactory unless(BooleanSupplier died) {
    return await()
        .atMost(Duration.ofMinutes(3))
        .failFast(
            () -> {
              String logged = Files.readString(log());
              if (logged.contains("SHUTDOWN_CLIENT") || died.getAsBoolean()) {
                throw new AssertionError("An instance stopped:\n" + logged);
              }
            });
  }

  List<ConsumerRecord<String, String>> read(String topic) {
    return topics.read(topic, STRINGS.deserializer(), STRINGS.deserializer());
  }

  /** How many offsets a repartition topic has used. */
  long shuffled(String name) {
    return Arrays.stream(topics.endOffsets(id + "-" + name + "-repartition")).sum();
  }

  @Override
  public void close() {
    while (!running.isEmpty()) {
      killInstance();
    }
    producer.close();
    admin.close();
  }

  private Path log() {
    return folder.resolve("log");
  }
}
