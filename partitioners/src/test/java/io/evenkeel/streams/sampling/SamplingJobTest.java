package io.evenkeel.streams.sampling;

import static io.evenkeel.streams.sampling.Site.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SamplingJobTest {
  private static final Strategy RANGES = Strategy.range(4).withKey("id string");

  private final Site site = new Site();
  private final Heard heard = new Heard();
  private final Sampler sampler = Sampler.of(RANGES).withListener(heard);

  @AfterEach
  void close() {
    site.close();
  }

  @Test
  void finishesAtMarkersAndOpenTransactionsAndLeavesNothingBehind() throws Exception {
    String input = site.topics.create("input", 20);
    site.send(input, 19, 900, i -> Site.key(i * 7 % 900));
    try (Admin admin = Admin.create(site.config);
        Producer<String, String> producer = Site.producer(Map.of("transactional.id", site.id))) {
      producer.initTransactions();
      producer.beginTransaction();
      Site.send(producer, input, 1, 100, i -> Site.key(900 + i * 7 % 100));
      producer.commitTransaction();
      producer.beginTransaction();
      Site.send(producer, input, 2, 500, i -> "aborted");
      producer.abortTransaction();
      producer.beginTransaction();
      Site.send(producer, input, 1, 500, i -> "undecided");
      Set<String> topics = admin.listTopics().names().get();
      int groups = admin.listGroups().all().get().size();

      SampledPlan sampled = sampler.sample(site.config, input);

      assertThat(sampled.summary().loads(sampled.plan(), Weight.RECORDS)).containsOnly(250);
      assertThat(heard.hasReadAll).isTrue();
      assertThat(admin.listTopics().names().get()).isSubsetOf(topics);
      assertThat(admin.listGroups().all().get()).hasSizeLessThanOrEqualTo(groups);
      producer.abortTransaction();
    }
  }

  @Test
  void finishesARangeWhoseLastRecordsWereCompactedAway() {
    Map<String, String> eager =
        Map.of("cleanup.policy", "compact", "segment.ms", "10", "min.cleanable.dirty.ratio", "0");
    String input = site.topics.create("input", 1, eager);
    site.send(input, 0, 100, i -> i < 10 ? Site.key(i) : "replaced");
    await()
        .until(
            () -> {
              site.send(input, 0, 1, i -> "replaced");
              StringDeserializer text = new StringDeserializer();
              return site.topics.read(input, text, text).get(10).offset() >= 100;
            });

    sampler.sample(site.config, input, List.of(new OffsetRange(0, 0, 100)));

    assertThat(heard.records()).isEqualTo(10);
  }

  @Test
  void theSameOffsetsGiveTheSameBytesWhateverFollowsThem() {
    String input = site.topics.create("input", 3);
    List<OffsetRange> ranges = new ArrayList<>();
    for (int partition = 0; partition < 3; partition++) {
      int first = partition;
      site.send(input, partition, 35_000, i -> "k" + (first + 3 * i) * 2_654_435_761L % 999_983);
      ranges.add(0, new OffsetRange(partition, 0, 35_000));
    }
    SampledPlan first = sampler.sample(site.config, input);
    site.send(input, 1, 500, i -> "later");
    SampledPlan second = sampler.sample(site.config, input, ranges);

    assertThat(first.summary().isExact()).isFalse();
    assertThat(second.summary().toBytes()).isEqualTo(first.summary().toBytes());
    assertThat(second.plan().toJson()).isEqualTo(first.plan().toJson());
    assertThat(heard.warnings).isEmpty();
    assertThatThrownBy(
            () -> sampler.sample(site.config, input, List.of(new OffsetRange(0, 0, 35_001))))
        .hasMessageContaining("holds offsets 0 until 35000");
  }

  @Test
  void activatesOnlyAFirstPlanForAnUnwrittenTopicUnlessMovesAreAllowed() {
    String input = site.topics.create("input", 4);
    String target = site.topics.create("target", 4);
    site.send(input, 0, 100, Site::key);
    Sampler publishing = sampler.withTarget(target);
    Plan first = publishing.sample(site.config, input).version().orElseThrow().plan();
    assertThat(heard.warnings).singleElement().asString().contains("grow with time");

    site.send(input, 1, 300, i -> Site.key(100 + i));
    SampledPlan second = publishing.sample(site.config, input);
    assertThat(second.version()).isEmpty();
    assertThat(second.previous()).contains(first);
    assertThat(site.plans.proposal(target)).contains(second.plan());
    assertThat(site.plans.versions(target)).hasSize(1);

    publishing.withMoves(Moves.ALLOW).sample(site.config, input);
    assertThat(site.plans.versions(target))
        .extracting(PlanVersion::plan)
        .containsExactly(first, second.plan());

    assertThat(sampler.withTarget(input).sample(site.config, input).version()).isEmpty();
  }

  @Test
  void saysWhyItMakesNoPlan() {
    String input = site.topics.create("input", 2);
    assertThatThrownBy(() -> sampler.sample(site.config, input))
        .isInstanceOf(PlanException.class)
        .hasMessageContaining(input + " has no records");
    assertThatThrownBy(() -> sampler.sample(site.config, "absent"))
        .hasMessageContaining("absent does not exist");
    assertThatThrownBy(() -> sampler.withTarget(input).sample(site.config, input))
        .hasMessageContainingAll("4 partitions", "has 2");

    site.send(input, 1, 10, i -> i == 0 ? "8 bytes!" : "text");
    assertThatThrownBy(() -> Sampler.of(RANGES.withKey("id bigint")).sample(site.config, input))
        .isInstanceOf(KeyException.class)
        .hasMessageContainingAll("9 of 10", "partition 1, offset 1", "bigint");
    assertThatThrownBy(() -> sampler.withMinRecords(11).sample(site.config, input))
        .hasMessageContaining("needs 11");
  }

  @Test
  void anOutageOfTheDeserializerIsNoMisfit() {
    String input = site.topics.create("input", 1);
    site.send(input, 0, 1, Site::key);
    Decoding down =
        Decoding.NONE.withKeyDeserializer(
            (topic, bytes) -> {
              throw new TimeoutException("The registry is down.");
            });

    assertThatThrownBy(() -> sampler.withDecoding(down).sample(site.config, input))
        .isInstanceOf(TimeoutException.class);
  }
}
