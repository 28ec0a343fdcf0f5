package io.evenkeel.topic.internals;

import static org.apache.kafka.common.acl.AclOperation.READ;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.PlanJson;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanLog.Entry;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the plan topic, for as long as its topic id stays the same, into a {@link PlanLog}. Not
 * thread-safe.
 *
 * <p>Only the active version and the proposal of the names that are wanted stay in memory; others
 * are fetched again when asked for.
 */
public final class PlanReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PlanReader.class);
  private static final Duration POLL = Duration.ofMillis(50);

  /** What to read and how. A longer {@code fetchWait} idles more cheaply and answers later. */
  public record Source(
      ClientSettings settings,
      String topic,
      Predicate<String> names,
      Duration timeout,
      Duration fetchWait) {}

  private final Source source;
  private final Uuid topicId;
  private final TopicPartition partition;
  private final Consumer<@Nullable String, byte @Nullable []> consumer;
  private final PlanLog log = new PlanLog();
  private final Map<Slot, Held> held = new HashMap<>();
  private long position;
  private int strayRecords;

  private PlanReader(Source source, Uuid topicId) {
    this.source = source;
    this.topicId = topicId;
    this.partition = new TopicPartition(source.topic(), 0);
    Map<String, Object> config = source.settings().within(source.timeout()).consumer();
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    // Plans compress well, and a poll holds all its records unpacked.
    config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 16);
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) source.fetchWait().toMillis());
    this.consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer());
    consumer.assign(List.of(partition));
    consumer.seek(partition, 0);
  }

  /**
   * A reader of the topic as it is now, or null if there is no such topic. That is the previous
   * reader unless the topic was deleted, in which case offsets mean nothing and it is closed.
   */
  public static @Nullable PlanReader renew(
      @Nullable PlanReader previous, Source source, TopicInspector inspector) {
    TopicDescription topic = inspector.find(source.topic(), READ).orElse(null);
    if (topic != null && topic.partitions().size() != 1) {
      throw new PlanTopicException(
          ("The plan topic %s has %d partitions, so its records have no one order. Use a topic"
                  + " with 1 partition.")
              .formatted(source.topic(), topic.partitions().size()));
    }
    if (previous != null && topic != null && previous.topicId.equals(topic.topicId())) {
      return previous;
    }
    PlanReader next = topic == null ? null : new PlanReader(source, topic.topicId());
    if (previous != null) {
      previous.close();
    }
    return next;
  }

  /** Reads every record that the topic holds now. */
  public void catchUp() {
    long end =
        explained(() -> consumer.endOffsets(List.of(partition), source.timeout()))
            .getOrDefault(partition, 0L);
    readUntil(end, this::accept);
  }

  /** Waits this long for records, and returns whether some came that left nothing unread. */
  boolean awaitChange(Duration wait) {
    var records = explained(() -> consumer.poll(wait));
    records.forEach(this::accept);
    return !records.isEmpty() && consumer.currentLag(partition).orElse(1) <= 0;
  }

  /** How many records had a key of no known form. */
  int strayRecords() {
    return strayRecords;
  }

  public SortedSet<String> names() {
    return log.names();
  }

  public Optional<PlanVersion> active(String name) {
    return log.active(name).flatMap(this::read);
  }

  public Optional<PlanVersion> version(String name, int version) {
    return log.winner(name, version).flatMap(this::read);
  }

  public PlanLog log() {
    return log;
  }

  /** The plan of the highest version that can be read. */
  Optional<Plan> lastReadable(String name) {
    List<Entry> winners = log.winners(name);
    return IntStream.range(0, winners.size())
        .mapToObj(back -> read(winners.get(winners.size() - 1 - back)))
        .flatMap(Optional::stream)
        .filter(version -> version.problem().isEmpty())
        .findFirst()
        .map(PlanVersion::plan);
  }

  /** Up to that many of the newest versions, lowest first. */
  public List<PlanVersion> versions(String name, int newest) {
    List<Entry> all = log.winners(name);
    List<Entry> winners = all.subList(Math.max(0, all.size() - newest), all.size());
    Held active = held.get(new Slot(name, false));
    Map<Long, Held> found =
        fetch(
            winners.stream()
                .filter(entry -> active == null || !entry.equals(active.entry))
                .toList());
    if (active != null) {
      found.put(active.entry.offset(), active);
    }
    return winners.stream()
        .flatMap(entry -> Optional.ofNullable(found.get(entry.offset())).stream())
        .map(Held::parsed)
        .toList();
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor is not in clients 3.9 and 4.0.
  public void close() {
    consumer.close(Duration.ZERO);
  }

  private void accept(ConsumerRecord<@Nullable String, byte @Nullable []> record) {
    position = record.offset() + 1;
    RecordKey key = Optional.ofNullable(record.key()).flatMap(RecordKey::parse).orElse(null);
    byte[] value = record.value();
    if (key == null) {
      strayRecords++;
      LOG.warn(
          "Ignoring offset {} of plan topic {}: its key is not name/version/nonce or"
              + " name/proposal.",
          record.offset(),
          source.topic());
    } else if (value == null) {
      log.remove(key);
    } else {
      CRC32C checksum = new CRC32C();
      int start = PlanJson.startOfPlan(value);
      checksum.update(value, start, value.length - start);
      Entry entry =
          new Entry(
              key,
              record.offset(),
              record.timestamp(),
              (long) (value.length - start) << Integer.SIZE | checksum.getValue(),
              Provenance.read(record.headers()));
      log.add(entry);
      hold(new Held(entry, value));
    }
  }

  private void hold(Held value) {
    RecordKey key = value.entry.key();
    boolean isProposal = key.version() == RecordKey.PROPOSAL;
    if (source.names().test(key.name())
        && (isProposal || log.active(key.name()).equals(Optional.of(value.entry)))) {
      held.put(slotOf(key), value);
    }
  }

  private static Slot slotOf(RecordKey key) {
    return new Slot(key.name(), key.version() == RecordKey.PROPOSAL);
  }

  private Optional<PlanVersion> read(Entry entry) {
    Held value = held.get(slotOf(entry.key()));
    if (value == null || !value.entry.equals(entry)) {
      value = fetch(List.of(entry)).get(entry.offset());
      if (value != null) {
        hold(value);
      }
    }
    return Optional.ofNullable(value).map(Held::parsed);
  }

  /** The values of these entries by offset, less any that compaction has removed since. */
  private Map<Long, Held> fetch(List<Entry> entries) {
    Map<Long, Held> found = new HashMap<>();
    if (entries.isEmpty()) {
      return found;
    }
    Map<Long, Entry> wanted = new HashMap<>();
    entries.forEach(entry -> wanted.put(entry.offset(), entry));
    var offsets = entries.stream().mapToLong(Entry::offset).summaryStatistics();
    consumer.seek(partition, offsets.getMin());
    try {
      readUntil(
          offsets.getMax() + 1,
          record -> {
            Entry entry = wanted.get(record.offset());
            byte[] value = record.value();
            if (entry != null && value != null) {
              found.put(entry.offset(), new Held(entry, value));
            }
          });
    } finally {
      consumer.seek(partition, position);
    }
    return found;
  }

  /** Gives up only when no record has come for the timeout, however long the topic is. */
  private void readUntil(
      long end,
      java.util.function.Consumer<ConsumerRecord<@Nullable String, byte @Nullable []>> action) {
    long lastProgress = System.nanoTime();
    while (explained(() -> consumer.position(partition, source.timeout())) < end) {
      var records = explained(() -> consumer.poll(POLL));
      records.forEach(action);
      if (!records.isEmpty()) {
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > source.timeout().toNanos()) {
        throw Failures.explain(new TimeoutException(), READ, source.topic());
      }
    }
  }

  private <T> T explained(Supplier<T> request) {
    return Failures.explained(request, READ, source.topic());
  }

  private record Slot(String name, boolean isProposal) {}

  /** A record's value. Most are superseded unread, and a parsed one is several times as large. */
  private static final class Held {
    final Entry entry;
    private final byte[] value;
    private SoftReference<@Nullable PlanVersion> parsed = new SoftReference<>(null);

    Held(Entry entry, byte[] value) {
      this.entry = entry;
      this.value = value;
    }

    PlanVersion parsed() {
      PlanVersion version = parsed.get();
      if (version == null) {
        Instant publishedAt = Instant.ofEpochMilli(entry.timestamp());
        version = PlanVersion.parse(entry.key().name(), entry.key().version(), publishedAt, value);
        parsed = new SoftReference<>(version);
      }
      return version;
    }
  }
}
