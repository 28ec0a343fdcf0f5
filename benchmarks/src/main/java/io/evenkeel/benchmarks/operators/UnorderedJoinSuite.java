package io.evenkeel.benchmarks.operators;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.KStream;

/** The skew join with no plan, on a stream that is co-partitioned with its table. */
public final class UnorderedJoinSuite implements Suite {
  private static final int PARTITIONS = 16;
  private static final int KEYS = 10_000;
  private static final int EVEN_RECORDS = 2_000_000;
  private static final Duration HOT_FOR = Duration.ofSeconds(20);
  private static final int HOT_KEYS = 3;

  /** The producer stays this many records ahead of the join, so that the join sets the pace. */
  private static final int BACKLOG = 10_000;

  private static final Join PLAIN = KStream::join;
  private static final Join OURS = Evenkeel::unorderedSkewJoin;

  private final Race race = new Race();
  private final String table =
      race.load(PARTITIONS, KEYS, i -> KeyValue.pair("key" + i, "row" + i));

  @Override
  public void run(Report report) throws IOException {
    Random random = new Random(1);
    String even =
        race.load(
            PARTITIONS, EVEN_RECORDS, i -> KeyValue.pair("key" + random.nextInt(KEYS), "value"));
    race.compare(
        report,
        "unorderedSkewJoin, no hot key, a joiner that does nothing",
        "plain join",
        even,
        EVEN_RECORDS,
        0.9,
        (builder, input, done) -> PLAIN.define(builder, input, table, 0, done),
        (builder, input, done) -> OURS.define(builder, input, table, 0, done));

    String what = "unorderedSkewJoin, a 40% key that changes every 20 s, 1 ms per record";
    report.rates(what, "plain join", "k records/s", rate(OURS), rate(PLAIN), 5);
  }

  private double rate(Join join) throws IOException {
    String topic = Topics.of(LocalKafka.shared()).create("input", PARTITIONS);
    LongAdder joined = new LongAdder();
    AtomicLong inTime = new AtomicLong();
    race.seconds(
        topic,
        0,
        Map.of("num.stream.threads", PARTITIONS),
        (builder, input, done) -> join.define(builder, input, table, 1_000_000, joined),
        () -> inTime.set(send(topic, joined)));
    return inTime.get() / (double) HOT_FOR.multipliedBy(HOT_KEYS).toMillis();
  }

  /** Sends each hot key for its time, and gives the number of records joined by the end. */
  @SuppressWarnings("FutureReturnValueIgnored") // A lost record would only lower the rate.
  private static long send(String topic, LongAdder joined) {
    Random random = new Random(2);
    try (Producer<String, String> producer =
        new KafkaProducer<>(
            LocalKafka.shared().clientConfig(),
            Race.STRINGS.serializer(),
            Race.STRINGS.serializer())) {
      long sent = 0;
      for (int hot = 0; hot < HOT_KEYS; hot++) {
        for (long end = System.nanoTime() + HOT_FOR.toNanos(); System.nanoTime() < end; ) {
          for (long limit = joined.sum() + BACKLOG; sent < limit; sent++) {
            int key = random.nextDouble() < 0.4 ? hot : random.nextInt(KEYS);
            producer.send(new ProducerRecord<>(topic, "key" + key, "value"));
          }
          LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
      }
      return joined.sum();
    }
  }
}
