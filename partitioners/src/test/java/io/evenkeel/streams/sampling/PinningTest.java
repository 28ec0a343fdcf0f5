package io.evenkeel.streams.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
class PinningTest {
  private static final Strategy RANGES = Strategy.range(4).withKey("id string");

  private final SamplingFixture fixture = new SamplingFixture();
  private final String input = fixture.topics.create("input", 4);

  @AfterEach
  void close() {
    fixture.close();
  }

  @Test
  void aNewVersionChangesNothingForAnApplicationThatHasPinned() {
    assertThatThrownBy(() -> Pinning.pin(fixture.config, input))
        .hasMessageContaining("no active plan");
    fixture.plans.apply(input, Plan.kafkaDefault(2), Moves.REFUSE);
    assertThat(Pinning.pin(fixture.config, input)).isEqualTo(Plan.kafkaDefault(2));

    fixture.plans.apply(input, Plan.kafkaDefault(4), Moves.ALLOW);

    assertThat(Pinning.pin(fixture.config, input)).isEqualTo(Plan.kafkaDefault(2));
    Map<String, Object> other = new HashMap<>(fixture.config);
    other.put("application.id", "other");
    assertThat(Pinning.pin(other, input)).isEqualTo(Plan.kafkaDefault(4));
    other.remove("application.id");
    assertThatThrownBy(() -> Pinning.pin(other, input)).hasMessageContaining("application.id");
  }

  @Test
  void samplesOnceAndRefusesToPassThatPlanOffAsAnother() {
    assertThatThrownBy(() -> Pinning.pin(fixture.config, input, RANGES))
        .hasMessageContaining("no records");
    fixture.send(input, 0, 100, SamplingFixture::key);
    Plan plan = Pinning.pin(fixture.config, input, RANGES);
    fixture.send(input, 1, 500, i -> "later");

    assertThat(Pinning.pin(fixture.config, input, RANGES)).isEqualTo(plan);
    assertThat(Pinning.pin(fixture.config, input, RANGES.withPartitions(8))).isEqualTo(plan);
    assertThat(fixture.plans.active(input)).isEmpty();
    Strategy descending = RANGES.withKey("id string desc");
    assertThatThrownBy(() -> Pinning.pin(fixture.config, input, descending))
        .hasMessageContaining("another name");
    assertThat(Pinning.pin(fixture.config, input, Sampler.of(descending), "second").keySpec())
        .isEqualTo(descending.keySpec());
  }

  @Test
  void hotKeysAreNotFrozenFromAnEmptyTopic() {
    Strategy spread = Strategy.hash(4).withKey("id string").withHotKeys(HotKeys.SPREAD);
    assertThat(Pinning.pin(fixture.config, input, spread).keepsKeysWhole()).isTrue();

    fixture.send(input, 0, 1000, i -> i % 10 == 0 ? SamplingFixture.key(i) : "hot");
    Plan plan = Pinning.pin(fixture.config, input, spread);
    fixture.send(input, 1, 5000, i -> "later");

    assertThat(plan.keepsKeysWhole()).isFalse();
    assertThat(Pinning.pin(fixture.config, input, spread)).isEqualTo(plan);
  }

  @Test
  void aHashNeedsNoRecords() {
    Plan plan = Pinning.pin(fixture.config, input, Strategy.hash(4));

    assertThat(plan.placesAlike(Plan.kafkaDefault(4))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void instancesThatSampleDifferentRecordsAtOnceGetOnePlan(boolean governs) {
    String target = fixture.topics.create("target", 4);
    Phaser sampled = new Phaser(3);
    SamplingListener inStep =
        new SamplingListener() {
          @Override
          public void onPlan(SampledPlan plan) {}

          @Override
          public void onProgress(long records, double fraction) {
            if (fraction == 1 && sampled.getPhase() == 0) {
              sampled.arriveAndAwaitAdvance();
            }
          }
        };
    Sampler plain = Sampler.of(RANGES).withListener(inStep).withMoves(Moves.ALLOW);
    Sampler sampler = governs ? plain.withTarget(target) : plain;
    List<CompletableFuture<Plan>> instances =
        IntStream.range(0, 3)
            .mapToObj(
                instance -> {
                  SamplingFixture.await().until(() -> sampled.getArrivedParties() == instance);
                  fixture.send(input, 0, 100, i -> SamplingFixture.key(100 * instance + i));
                  return CompletableFuture.supplyAsync(
                      () -> Pinning.pin(fixture.config, input, sampler),
                      work -> new Thread(work).start());
                })
            .toList();

    List<Plan> plans = instances.stream().map(CompletableFuture::join).toList();

    assertThat(plans).containsOnly(Pinning.pin(fixture.config, input, sampler));
    assertThat(fixture.plans.versions(target))
        .hasSize(governs ? 1 : 0)
        .allMatch(version -> version.plan().equals(plans.get(0)));
  }

  @Test
  void movesNoKeyOfAWrittenTargetUntilTheProposalIsApplied() {
    fixture.send(input, 0, 100, SamplingFixture::key);
    Sampler sampler = Sampler.of(RANGES).withTarget(input);
    assertThatThrownBy(() -> Pinning.pin(fixture.config, input, sampler))
        .isInstanceOf(PlanException.class)
        .hasMessageContainingAll("only the proposal", "--allow-moves");

    Plan proposal = fixture.plans.proposal(input).orElseThrow();
    fixture.plans.apply(input, proposal, Moves.ALLOW);

    assertThat(Pinning.pin(fixture.config, input, sampler)).isEqualTo(proposal);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFirstPlanIsCheckedAgainstACompactedTopicWithTheSamplersDeserializer(boolean pins) {
    String compacted = fixture.topics.create("compacted", 2, Map.of("cleanup.policy", "compact"));
    fixture.send(compacted, 0, 10, i -> "id-" + i);
    fixture.send(compacted, 1, 10, i -> "id-" + (10 + i));
    Deserializer<Long> ids = (topic, bytes) -> Long.valueOf(new String(bytes, UTF_8).substring(3));
    Sampler sampler =
        Sampler.of(Strategy.range(2).withKey("id bigint"))
            .withDecoding(Decoding.NONE.withKeyDeserializer(ids))
            .withTarget(compacted)
            .withMoves(Moves.ALLOW);

    Plan plan =
        pins
            ? Pinning.pin(fixture.config, compacted, sampler)
            : sampler.sample(fixture.config, compacted).plan();

    assertThat(fixture.plans.active(compacted).map(PlanVersion::plan)).contains(plan);
  }
}
