package io.evenkeel.benchmarks.sampling;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.internals.Skew;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One key jumps to 40% of a topic's traffic, under a follower with default settings. */
public final class FollowRecovery implements Suite {
  private static final int PARTITIONS = 12;

  private static final double HOT_SHARE = 0.4;

  private final int perSecond;
  private final int secondsPerReading;
  private final int targetSeconds;
  private final LocalKafka kafka = LocalKafka.shared();
  private final Topics topics = Topics.of(kafka);
  private final String topic = topics.create("clicks", PARTITIONS);
  private final Random random = new Random(1);

  /** A reading must hold enough records for chance to leave its skew under 1.1. */
  public FollowRecovery(int perSecond, int secondsPerReading, int targetSeconds) {
    this.perSecond = perSecond;
    this.secondsPerReading = secondsPerReading;
    this.targetSeconds = targetSeconds;
  }

  @Override
  public void run(Report report) throws InterruptedException {
    Sampler sampler =
        Sampler.of(Strategy.hash(PARTITIONS).withHotKeys(HotKeys.SPREAD))
            .withTarget(topic)
            .withMoves(Moves.ALLOW);
    Thread follower = new Thread(() -> sampler.follow(kafka.clientConfig(), topic));
    follower.start();
    Map<String, Object> following =
        Map.of("partitioner.class", PlanPartitioner.class, "evenkeel.topics", topic);
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig());
        Producer<String, byte[]> producer = Setups.producer(kafka, following)) {
      for (int reading = 0; reading * secondsPerReading < 12; reading++) {
        readSkew(producer, 0);
      }
      int versions = plans.versions(topic).size();
      long jump = System.nanoTime();
      double skew;
      double seconds;
      do {
        skew = readSkew(producer, HOT_SHARE);
        seconds = (System.nanoTime() - jump) / 1e9;
      } while (skew >= 1.1 && seconds < 3 * targetSeconds);
      report.atMost(
          "from a key's jump to 40% of " + perSecond + " records/s until a reading is under 1.1",
          "s",
          seconds,
          targetSeconds);

      double worst = 0;
      for (int reading = 0; reading * secondsPerReading < 24; reading++) {
        worst = Math.max(worst, readSkew(producer, HOT_SHARE));
      }
      report.atMost("the highest skew in the next 24 s", "", worst, 1.1);
      report.atMost("versions since the jump", "", plans.versions(topic).size() - versions, 1);
    } finally {
      follower.interrupt();
      follower.join();
    }
  }

  /** Sends at a steady rate for a while, and returns the skew of what the broker got. */
  @SuppressWarnings("FutureReturnValueIgnored") // Only what arrives is measured.
  private double readSkew(Producer<String, byte[]> producer, double hotShare)
      throws InterruptedException {
    long[] before = topics.endOffsets(topic);
    for (int tenth = 0; tenth < 10 * secondsPerReading; tenth++) {
      for (int i = 0; i < perSecond / 10; i++) {
        String key = random.nextDouble() < hotShare ? "hot" : "user-" + random.nextInt(100_000);
        producer.send(new ProducerRecord<>(topic, key, new byte[5]));
      }
      Thread.sleep(100);
    }
    producer.flush();
    long[] added = topics.endOffsets(topic);
    Arrays.setAll(added, partition -> added[partition] - before[partition]);
    return Skew.of(added);
  }
}
