package io.evenkeel.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * An hour of records, in order, over four partitions: a full one, a thin one, one that ends early
 * and an empty one. Keys lie on any of them, and values are the records' numbers.
 */
final class Backlog {
  static final long MINUTE = 60_000;
  static final long START = (System.currentTimeMillis() / MINUTE - 24 * 60) * MINUTE;
  static final long END = START + 60 * MINUTE;

  record Event(int partition, long time, String key, String value) {
    long minute() {
      return time - time % MINUTE;
    }
  }

  final List<Event> events = new ArrayList<>();

  Backlog(long seed, int records) {
    Random random = new Random(seed);
    for (int i = 0; i < records; i++) {
      int partition = random.nextInt(10) > 0 ? 0 : i < records / 3 && random.nextBoolean() ? 2 : 1;
      String key = random.nextInt(10) < 4 ? "hot" : (char) ('a' + random.nextInt(26)) + "";
      events.add(
          new Event(
              partition, START + i * ((END - START) / records) + seed, key, String.valueOf(i)));
    }
  }

  /** Writes the records to a new topic. */
  String write(TestApplication cluster) {
    String topic = cluster.topics.create("backlog", 4);
    events.forEach(e -> cluster.send(topic, e.partition(), e.time(), e.key(), e.value()));
    cluster.flush();
    return topic;
  }

  /** Writes them to a new topic by a plan. */
  String write(TestApplication cluster, Plan plan) {
    String topic = cluster.topics.create("backlog", plan.partitions());
    Router router = plan.router();
    events.forEach(
        e ->
            cluster.send(
                topic,
                router.partition("", e.key(), e.key().getBytes(UTF_8), null, null),
                e.time(),
                e.key(),
                e.value()));
    cluster.flush();
    return topic;
  }

  /** How many records each key has in each minute, under {@link #label}. */
  Map<String, Long> perMinute() {
    return events.stream()
        .collect(Collectors.groupingBy(e -> e.key() + "@" + e.minute(), Collectors.counting()));
  }

  static String label(Windowed<String> key) {
    return key.key() + "@" + key.window().start();
  }

  /** The latest value of each window, as the application goes. */
  static <V> Map<String, V> latest(KStream<Windowed<String>, V> updates) {
    Map<String, V> latest = new ConcurrentHashMap<>();
    updates.foreach((key, value) -> latest.compute(label(key), (label, old) -> value));
    return latest;
  }

  static <K, V> List<String> all(KStream<K, V> stream) {
    List<String> all = new CopyOnWriteArrayList<>();
    stream.foreach(
        (key, value) ->
            all.add(
                (key instanceof Windowed<?> w ? w.key() + "@" + w.window().start() : key)
                    + "="
                    + value));
    return all;
  }
}
