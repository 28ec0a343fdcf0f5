package io.evenkeel.streams.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.PlanDestination;
import io.evenkeel.streams.sampling.internals.Replanner;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic on a simulated clock, under default settings unless a test says otherwise. */
class ReplannerTest {
  private static final Strategy WHOLE = Strategy.hash(12).withKey("id string");
  private static final Strategy SPREAD = WHOLE.withHotKeys(HotKeys.SPREAD);
  private static final List<Key> KEYS =
      IntStream.range(0, 3_000)
          .mapToObj(i -> Key.of(WHOLE.keySpec(), SamplingFixture.key(i)))
          .toList();

  /** One key has this share, and all keys share the rest evenly. */
  private record Mix(int hot, double share) {
    static final Mix EVEN = new Mix(0, 0);

    KeySummary truth(Strategy strategy) {
      KeySummary summary = strategy.newSummary();
      KEYS.forEach(key -> summary.add(key, Math.round(1_000 * (1 - share)), 0));
      summary.add(KEYS.get(hot), Math.round(1_000 * share * KEYS.size()), 0);
      return summary;
    }
  }

  private static final class Simulation implements PlanDestination {
    final List<Plan> published = new ArrayList<>();
    final SplittableRandom random;
    final Strategy strategy;
    final long interval;
    final List<String> warnings = new ArrayList<>();
    final Replanner replanner;
    Plan active;
    boolean activates = true;
    KeySample pending;
    int second;
    int topicPartitions = 12;

    Simulation(Sampler sampler, Plan active, long seed) {
      this.strategy = sampler.settings().strategy;
      this.interval = sampler.settings().interval.toSeconds();
      SamplingListener listener =
          new SamplingListener() {
            @Override
            public void onPlan(SampledPlan plan) {}

            @Override
            public void onWarning(String message) {
              warnings.add(message);
            }
          };
      this.replanner = new Replanner(sampler.withListener(listener).settings(), this);
      this.active = active;
      this.random = new SplittableRandom(seed);
      this.pending = new KeySample(strategy.newSummary());
    }

    Simulation run(int seconds, int perSecond, Mix mix) {
      for (int left = seconds; left > 0; left--) {
        for (int i = 0; i < perSecond; i++) {
          int key = random.nextDouble() < mix.share ? mix.hot : random.nextInt(KEYS.size());
          pending.summary().add(KEYS.get(key), 1);
        }
        if (++second % interval == 0) {
          replanner.observe(pending, Instant.ofEpochSecond(second));
          pending = new KeySample(strategy.newSummary());
        }
      }
      return this;
    }

    double trueSkew(Mix mix) {
      return mix.truth(strategy).skew(active, Weight.RECORDS);
    }

    @Override
    public Optional<Plan> active() {
      return Optional.ofNullable(active);
    }

    @Override
    public Optional<Instant> activeSince() {
      return Optional.empty();
    }

    @Override
    public Optional<Plan> proposal() {
      return activates ? Optional.empty() : published.stream().reduce((first, last) -> last);
    }

    @Override
    public Optional<PlanVersion> publish(Plan plan) {
      published.add(plan);
      active = activates ? plan : active;
      return Optional.empty();
    }

    @Override
    public OptionalInt partitions() {
      return OptionalInt.of(topicPartitions);
    }

    @Override
    public void close() {}
  }

  private static Simulation balanced(Sampler sampler, Mix mix, long seed) {
    Strategy strategy = sampler.settings().strategy;
    return new Simulation(sampler, strategy.plan(mix.truth(strategy)), seed);
  }

  @ParameterizedTest
  @CsvSource({
    "10000,0,8",
    "10000,1,8",
    "2000,0,8",
    "2000,1,8",
    "300,0,30",
    "300,1,30",
    "300,2,30",
    "300,3,30"
  })
  void aKeyThatJumpsToFortyPercentIsSpreadSoonAndNoOtherMoves(
      int perSecond, int phase, int seconds) {
    Mix hot = new Mix(7, 0.4);
    Simulation traffic = balanced(Sampler.of(SPREAD), Mix.EVEN, phase);
    traffic.run(30 + phase, perSecond, Mix.EVEN);
    Plan calm = traffic.active;
    assertThat(traffic.trueSkew(hot)).isGreaterThan(5);

    assertThat(traffic.run(seconds, perSecond, hot).trueSkew(hot)).isLessThan(1.1);
    assertThat(traffic.run(60, perSecond, hot).published).hasSize(1);
    assertThat(traffic.active.base()).isEqualTo(calm.base());
  }

  @ParameterizedTest
  @CsvSource({"10000, 8", "300, 60"})
  void aJumpIsCuredInTimeUnderThePlainHashToo(int perSecond, int seconds) {
    Mix hot = new Mix(7, 0.4);

    assertThat(
            new Simulation(Sampler.of(SPREAD), SPREAD.plan(), 1)
                .run(seconds, perSecond, hot)
                .trueSkew(hot))
        .isLessThan(1.1);
  }

  @ParameterizedTest
  @CsvSource({"hash, SPREAD", "hash, ISOLATE", "range, SPREAD"})
  void twoKeysThatTakeTurnsBothKeepTheirRules(String base, HotKeys hotKeys) {
    Strategy strategy =
        (base.equals("hash") ? Strategy.hash(12) : Strategy.range(12))
            .withKey("id string")
            .withHotKeys(hotKeys);
    Simulation traffic = balanced(Sampler.of(strategy), Mix.EVEN, 1);
    IntStream.range(0, 4)
        .forEach(turn -> traffic.run(20, 2_000, new Mix(turn % 2 == 0 ? 7 : 1500, 0.4)));
    traffic.published.clear();

    IntStream.range(0, 12)
        .forEach(turn -> traffic.run(20, 2_000, new Mix(turn % 2 == 0 ? 7 : 1500, 0.4)));

    assertThat(traffic.published).isEmpty();
    assertThat(traffic.active.rules()).extracting(Rule::key).contains(KEYS.get(7), KEYS.get(1500));
  }

  @Test
  void aGrownTopicIsReportedOnce() {
    Simulation traffic = balanced(Sampler.of(SPREAD), Mix.EVEN, 1).run(10, 100, Mix.EVEN);
    traffic.topicPartitions = 16;

    assertThat(traffic.run(10, 100, Mix.EVEN).warnings)
        .singleElement()
        .asString()
        .contains("has grown to 16");
  }

  @Test
  void forgetsAKeyThatHasCooledAndFollowsTheNext() {
    Mix first = new Mix(7, 0.4);
    Mix next = new Mix(8, 0.3);
    Simulation traffic =
        balanced(Sampler.of(SPREAD), Mix.EVEN, 1).run(10, 2_000, first).run(620, 200, Mix.EVEN);

    assertThat(traffic.run(20, 2_000, next).trueSkew(next)).isLessThan(1.1);
    assertThat(traffic.run(60, 2_000, next).published).hasSize(2);
    assertThat(traffic.active.rules())
        .filteredOn(rule -> rule.kind() == Rule.Kind.SPREAD)
        .extracting(Rule::key)
        .containsExactly(KEYS.get(8));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20, 300})
  void steadyTrafficCausesNoVersionHoweverThin(int perSecond) {
    Mix mix = new Mix(7, 0.05);
    assertThat(balanced(Sampler.of(SPREAD), mix, 2).run(3600, perSecond, mix).published).isEmpty();
    Sampler ranges = Sampler.of(Strategy.range(12).withKey("id string"));
    assertThat(balanced(ranges, mix, 3).run(900, perSecond, mix).published).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 1_000})
  void skewThatNoPlanCanLowerCausesNoVersion(int perSecond) {
    Mix mix = new Mix(7, 0.4);
    Simulation traffic = balanced(Sampler.of(WHOLE), mix, 4).run(600, perSecond, mix);

    assertThat(traffic.trueSkew(mix)).isGreaterThan(4);
    assertThat(traffic.published).isEmpty();
  }

  @Test
  void aShortBurstCausesNoVersion() {
    Simulation traffic = balanced(Sampler.of(SPREAD), Mix.EVEN, 5).run(31, 2_000, Mix.EVEN);
    traffic.run(2, 2_000, new Mix(7, 0.9)).run(100, 2_000, Mix.EVEN);

    assertThat(traffic.published).isEmpty();
  }

  @Test
  void slightSkewInThinTrafficIsFoundInTimeAndCostsLittleMovement() {
    Mix mix = new Mix(7, 0.04);
    Simulation traffic = balanced(Sampler.of(WHOLE), Mix.EVEN, 6);
    Plan before = traffic.active;
    assertThat(traffic.trueSkew(mix)).isGreaterThan(1.4);

    assertThat(traffic.run(30, 20, mix).published).isEmpty();
    assertThat(traffic.run(1_200, 20, mix).published).hasSize(1);
    assertThat(traffic.trueSkew(mix)).isLessThan(1.2);
    assertThat(PlanDiff.between(before, traffic.active, mix.truth(WHOLE)).movedShare())
        .isLessThan(0.08);
  }

  @Test
  void skewUnderTheThresholdIsLeftAlone() {
    Mix mix = new Mix(7, 0.04);
    Sampler tolerant = Sampler.of(WHOLE).withThreshold(1.6);

    assertThat(balanced(tolerant, Mix.EVEN, 7).run(60, 5_000, mix).published).isEmpty();
    assertThat(balanced(Sampler.of(WHOLE), Mix.EVEN, 7).run(60, 5_000, mix).published).hasSize(1);
  }

  @Test
  void waitsOutTheCoolDown() {
    Sampler sampler = Sampler.of(SPREAD).withCoolDown(Duration.ofSeconds(100));
    Simulation traffic = balanced(sampler, Mix.EVEN, 8).run(6, 1_000, new Mix(7, 0.4));
    assertThat(traffic.published).hasSize(1);

    assertThat(traffic.run(98, 1_000, new Mix(8, 0.4)).published).hasSize(1);
    assertThat(traffic.run(2, 1_000, new Mix(8, 0.4)).published).hasSize(2);
  }

  @Test
  void aProposalThatStillServesIsNotRepeated() {
    Simulation traffic = balanced(Sampler.of(SPREAD), Mix.EVEN, 9);
    traffic.activates = false;

    assertThat(traffic.run(200, 2_000, new Mix(7, 0.4)).published).hasSize(1);
    assertThat(traffic.run(20, 2_000, new Mix(8, 0.4)).published).hasSize(2);
  }

  @Test
  void usesAddedPartitionsAndKeepsRulesMadeByHand() {
    Rule byHand = Rule.pin(KEYS.get(3), 5);
    Plan twelve = WHOLE.plan().withRule(byHand);
    Simulation traffic = new Simulation(Sampler.of(WHOLE.withPartitions(16)), twelve, 10);

    assertThat(traffic.run(60, 5_000, Mix.EVEN).published).hasSize(1);
    assertThat(traffic.active.partitions()).isEqualTo(16);
    assertThat(traffic.active.rules()).contains(byHand);
  }

  @Test
  void aFirstPlanFromThinTrafficDoesNotCopyItsNoise() {
    assertThat(new Simulation(Sampler.of(SPREAD), null, 11).run(600, 20, Mix.EVEN).published)
        .containsExactly(SPREAD.plan());
  }

  @Test
  void aPlanOfAnotherKindIsReplacedOnce() {
    Sampler ranges = Sampler.of(Strategy.range(12).withKey("id string"));
    Simulation traffic = new Simulation(ranges, Plan.kafkaDefault(12), 12);

    assertThat(traffic.run(60, 5_000, Mix.EVEN).published)
        .singleElement()
        .matches(Plan::keepsKeyOrder);
  }
}
