package io.evenkeel.streams.sampling;

import static io.evenkeel.streams.sampling.SamplingFixture.await;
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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("broker")
@Isolated // It counts the shared broker's topics and groups.
class SamplingJobTest {
  private static final Strategy RANGES = Strategy.range(4).withKey("id string");

  private final SamplingFixture fixture = new SamplingFixture();
  private final RecordingListener listener = new RecordingListener();
  private final Sampler sampler = Sampler.of(RANGES).withListener(listener);

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void finishesAtMarkersAndOpenTransactionsAndLeavesNothingBehind() throws Exception {
    String input = fixture.topics.create("input", 20);
    fixture.send(input, 19, 900, i -> SamplingFixture.key(i * 7 % 900));
    try (Admin admin = Admin.create(fixture.config);
        Producer<String, String> producer =
            SamplingFixture.producer(Map.of("transactional.id", fixture.id))) {
      producer.initTransactions();
      producer.beginTransaction();
      SamplingFixture.send(producer, input, 1, 100, i -> SamplingFixture.key(900 + i * 7 % 100));
      producer.commitTransaction();
      producer.beginTransaction();
      SamplingFixture.send(producer, input, 2, 500, i -> "aborted");
      producer.abortTransaction();
      producer.beginTransaction();
      SamplingFixture.send(producer, input, 1, 500, i -> "undecided");
      Set<String> topics = admin.listTopics().names().get();
      int groups = admin.listGroups().all().get().size();

      SampledPlan sampled = sampler.sample(fixture.config, input);

      assertThat(sampled.summary().loads(sampled.plan(), Weight.RECORDS)).containsOnly(250);
      assertThat(listener.hasReadAll).isTrue();
      assertThat(admin.listTopics().names().get()).isSubsetOf(topics);
      assertThat(admin.listGroups().all().get()).hasSizeLessThanOrEqualTo(groups);
      producer.abortTransaction();
    }
  }

  @Test
  void finishesARangeWhoseLastRecordsWereCompactedAway() {
    Map<String, String> eager =
        Map.of("cleanup.policy", "compact", "segment.ms", "10", "min.cleanable.dirty.ratio", "0");
    String input = fixture.topics.create("input", 1, eager);
    fixture.send(input, 0, 100, i -> i < 10 ? SamplingFixture.key(i) : "replaced");
    await()
        .until(
            () -> {
              fixture.send(input, 0, 1, i -> "replaced");
              StringDeserializer text = new StringDeserializer();
              return fixture.topics.read(input, text, text).get(10).offset() >= 100;
            });

    sampler.sample(fixture.config, input, List.of(new OffsetRange(0, 0, 100)));

    assertThat(listener.records()).isEqualTo(10);
  }

  @Test
  void theSameOffsetsGiveTheSameBytesWhateverFollowsThem() {
    String input = fixture.topics.create("input", 3);
    List<OffsetRange> ranges = new ArrayList<>();
    for (int partition = 0; partition < 3; partition++) {
      int first = partition;
      fixture.send(input, partition, 35_000, i -> "k" + (first + 3 * i) * 2_654_435_761L % 999_983);
      ranges.add(0, new OffsetRange(partition, 0, 35_000));
    }
    SampledPlan first = sampler.sample(fixture.config, input);
    fixture.send(input, 1, 500, i -> "later");
    SampledPlan second = sampler.sample(fixture.config, input, ranges);

    assertThat(first.summary().isExact()).isFalse();
    assertThat(second.summary().toBytes()).isEqualTo(first.summary().toBytes());
    assertThat(second.plan().toJson()).isEqualTo(first.plan().toJson());
    assertThat(listener.warnings).isEmpty();
    assertThatThrownBy(
            () -> sampler.sample(fixture.config, input, List.of(new OffsetRange(0, 0, 35_001))))
        .hasMessageContaining("holds offsets 0 until 35000");
  }

  @Test
  void activatesOnlyAFirstPlanForAnUnwrittenTopicUnlessMovesAreAllowed() {
    String input = fixture.topics.create("input", 4);
    String target = fixture.topics.create("target", 4);
    fixture.send(input, 0, 100, SamplingFixture::key);
    Sampler publishing = sampler.withTarget(target);
    Plan first = publishing.sample(fixture.config, input).version().orElseThrow().plan();
    assertThat(listener.warnings).singleElement().asString().contains("grow with time");

    fixture.send(input, 1, 300, i -> SamplingFixture.key(100 + i));
    SampledPlan second = publishing.sample(fixture.config, input);
    assertThat(second.version()).isEmpty();
    assertThat(second.previous()).contains(first);
    assertThat(fixture.plans.proposal(target)).contains(second.plan());
    assertThat(fixture.plans.versions(target)).hasSize(1);

    publishing.withMoves(Moves.ALLOW).sample(fixture.config, input);
    assertThat(fixture.plans.versions(target))
        .extracting(PlanVersion::plan)
        .containsExactly(first, second.plan());

    assertThat(sampler.withTarget(input).sample(fixture.config, input).version()).isEmpty();
  }

  @Test
  void saysWhyItMakesNoPlan() {
    String input = fixture.topics.create("input", 2);
    assertThatThrownBy(() -> sampler.sample(fixture.config, input))
        .isInstanceOf(PlanException.class)
        .hasMessageContaining(input + " has no records");
    assertThatThrownBy(() -> sampler.sample(fixture.config, "absent"))
        .hasMessageContaining("absent does not exist");
    assertThatThrownBy(() -> sampler.withTarget(input).sample(fixture.config, input))
        .hasMessageContainingAll("4 partitions", "has 2");

    fixture.send(input, 1, 10, i -> i == 0 ? "8 bytes!" : "text");
    assertThatThrownBy(() -> Sampler.of(RANGES.withKey("id bigint")).sample(fixture.config, input))
        .isInstanceOf(KeyException.class)
        .hasMessageContainingAll("9 of 10", "partition 1, offset 1", "bigint");
    assertThatThrownBy(() -> sampler.withMinRecords(11).sample(fixture.config, input))
        .hasMessageContaining("needs 11");
  }

  @Test
  void anOutageOfTheDeserializerIsNoUnreadableKey() {
    String input = fixture.topics.create("input", 1);
    fixture.send(input, 0, 1, SamplingFixture::key);
    Decoding down =
        Decoding.NONE.withKeyDeserializer(
            (topic, bytes) -> {
              throw new TimeoutException("The registry is down.");
            });

    assertThatThrownBy(() -> sampler.withDecoding(down).sample(fixture.config, input))
        .isInstanceOf(TimeoutException.class);
  }
}
