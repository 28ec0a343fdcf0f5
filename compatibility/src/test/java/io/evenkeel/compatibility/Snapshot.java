package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The committed records of some topics and the offsets of one group, as text, one fact a line.
 * Restoring it gives the records of repartition topics their old offsets, which stores refer to.
 */
final class Snapshot {
  private static final HexFormat HEX = HexFormat.of();
  private static final String NULL = "-";

  private Snapshot() {}

  /** The group with this id, and the topics whose names start with it. */
  static List<String> take(LocalKafka kafka, String id) throws Exception {
    List<String> lines = new ArrayList<>();
    Topics topics = Topics.of(kafka);
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      for (String topic : new TreeSet<>(admin.listTopics().names().get())) {
        if (topic.startsWith(id)) {
          lines.add(line("topic", topic, topics.endOffsets(topic).length));
          for (ConsumerRecord<byte[], byte[]> r : topics.read(topic, bytes, bytes)) {
            assertThat(r.headers()).as("headers, which a snapshot does not hold").isEmpty();
            lines.add(
                line(
                    "record",
                    topic,
                    r.partition(),
                    r.offset(),
                    r.timestamp(),
                    hex(r.key()),
                    hex(r.value())));
          }
        }
      }
      admin
          .listConsumerGroupOffsets(id)
          .partitionsToOffsetAndMetadata()
          .get()
          .forEach(
              (at, next) ->
                  lines.add(
                      line(
                          "offset",
                          at.topic(),
                          at.partition(),
                          next.offset(),
                          hex(next.metadata().getBytes(UTF_8)))));
    }
    return lines;
  }

  /** Creates the topics that are missing, fills them all, and commits the group's offsets. */
  static void restore(LocalKafka kafka, String id, List<String> lines) throws Exception {
    Map<String, Object> transactional = kafka.clientConfig();
    transactional.put("transactional.id", id + "-restore");
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (Admin admin = Admin.create(kafka.clientConfig());
        Producer<byte[], byte[]> plain = new KafkaProducer<>(kafka.clientConfig(), bytes, bytes);
        Producer<byte[], byte[]> transactions = new KafkaProducer<>(transactional, bytes, bytes)) {
      Set<String> existing = admin.listTopics().names().get();
      for (String[] topic : facts(lines, "topic")) {
        if (!existing.contains(topic[1])) {
          Topics.of(kafka)
              .createNamed(topic[1], Integer.parseInt(topic[2]), Map.of("retention.ms", "-1"));
        }
      }
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      for (String[] offset : facts(lines, "offset")) {
        offsets.put(
            partition(offset),
            new OffsetAndMetadata(Long.parseLong(offset[3]), new String(unhex(offset[4]), UTF_8)));
      }
      transactions.initTransactions();
      for (var held :
          facts(lines, "record").stream().collect(groupingBy(Snapshot::partition)).entrySet()) {
        if (held.getKey().topic().endsWith("-repartition")) {
          writeAtOldOffsets(transactions, held.getValue());
        } else {
          write(plain, held.getValue());
        }
      }
      if (!offsets.isEmpty()) {
        admin.alterConsumerGroupOffsets(id, offsets).all().get();
      }
    }
  }

  /** The repartition topics with a record at or past the group's offset. */
  static Set<String> topicsWithLag(List<String> lines) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    facts(lines, "offset").forEach(offset -> offsets.put(partition(offset), offset(offset)));
    Set<String> topics = new TreeSet<>();
    for (String[] record : facts(lines, "record")) {
      if (record[1].endsWith("-repartition")
          && offset(record) >= offsets.getOrDefault(partition(record), 0L)) {
        topics.add(record[1]);
      }
    }
    return topics;
  }

  /** Each gap in the offsets must be one commit marker. */
  private static void writeAtOldOffsets(Producer<byte[], byte[]> producer, List<String[]> records)
      throws Exception {
    int from = 0;
    for (int to = 1; to <= records.size(); to++) {
      long after = offset(records.get(to - 1)) + 1;
      if (to == records.size() || offset(records.get(to)) > after) {
        producer.beginTransaction();
        assertThat(write(producer, records.subList(from, to)))
            .as(records.get(0)[1])
            .isEqualTo(after);
        producer.commitTransaction();
        from = to;
      }
    }
  }

  /** Returns the offset after the last. */
  private static long write(Producer<byte[], byte[]> producer, List<String[]> records)
      throws Exception {
    List<Future<RecordMetadata>> sent =
        records.stream()
            .map(
                r ->
                    producer.send(
                        new ProducerRecord<>(
                            r[1],
                            Integer.valueOf(r[2]),
                            Long.valueOf(r[4]),
                            unhex(r[5]),
                            unhex(r[6]))))
            .toList();
    long next = 0;
    for (Future<RecordMetadata> record : sent) {
      next = record.get().offset() + 1;
    }
    return next;
  }

  private static List<String[]> facts(List<String> lines, String kind) {
    return lines.stream().map(line -> line.split("\t", -1)).filter(f -> f[0].equals(kind)).toList();
  }

  private static TopicPartition partition(String[] fact) {
    return new TopicPartition(fact[1], Integer.parseInt(fact[2]));
  }

  private static long offset(String[] fact) {
    return Long.parseLong(fact[3]);
  }

  private static String line(Object... fields) {
    return Arrays.stream(fields).map(String::valueOf).collect(Collectors.joining("\t"));
  }

  private static String hex(byte[] bytes) {
    return bytes == null ? NULL : HEX.formatHex(bytes);
  }

  private static byte[] unhex(String text) {
    return text.equals(NULL) ? null : HEX.parseHex(text);
  }
}
