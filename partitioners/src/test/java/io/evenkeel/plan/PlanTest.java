package io.evenkeel.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanTest {
  private static final KeySpec SPEC = KeySpec.parse("k string");
  private static final Key M = Key.of(SPEC, "m");
  private static final Plan RANGE = Plan.range(SPEC, List.of(M, M));

  @Test
  void aSpreadSplitsRecordKeysUnlessTheirOwnColumnsDealIt() {
    Plan spread = RANGE.withRule(Rule.spread(M, List.of(0, 1)));

    assertThat(RANGE.keepsKeysWhole()).isTrue();
    assertThat(spread.keepsKeysWhole()).isFalse();
    assertThat(spread.withSubKey(KeySpec.parse("order")).keepsKeysWhole()).isTrue();
    assertThat(spread.withSubKey(KeySpec.parse("value.order")).keepsKeysWhole()).isFalse();
    assertThat(Plan.hash(KeyHash.SQL, KeySpec.parse("value.x"), 2).keepsKeysWhole()).isFalse();
  }

  @Test
  void keyOrderHoldsWhileRulesStayWithinTheirKeysBounds() {
    assertThat(RANGE.withRule(Rule.spread(M, List.of(0, 1, 2))).keepsKeyOrder()).isTrue();
    assertThat(RANGE.withRule(Rule.pin(Key.of(SPEC, "a"), 2)).keepsKeyOrder()).isFalse();
    assertThat(Plan.kafkaDefault(3).keepsKeyOrder()).isFalse();
  }

  @Test
  void placingAlikeIgnoresWhyARuleIsThereButNotTheOrder() {
    Plan pinned = RANGE.withRule(Rule.pin(M, 1));
    Plan isolated = RANGE.withRule(Rule.isolate(M, 1));
    KeySpec descending = KeySpec.parse("k string desc");

    assertThat(pinned).isNotEqualTo(isolated);
    assertThat(pinned.placesAlike(isolated)).isTrue();
    assertThat(pinned.placesAlike(RANGE)).isFalse();
    assertThat(Plan.range(SPEC, List.of()).placesAlike(Plan.range(descending, List.of())))
        .isFalse();
  }

  @Test
  void finerSlotsThatChangeNothingGiveAnEqualPlan() {
    Base fine = new Base.Hash(KeyHash.KAFKA, List.of(0, 1, 0, 1, 0, 1));

    assertThat(new Plan(KeySpec.WHOLE_KEY, 2, fine, List.of(), null))
        .isEqualTo(Plan.kafkaDefault(2));
  }

  @Test
  void refusesATopicWithTooFewPartitions() {
    RANGE.requireFits("orders", 4);

    assertThatThrownBy(() -> RANGE.requireFits("orders", 2))
        .hasMessageContaining("The plan has 3 partitions, but topic orders has 2");
  }

  @Test
  void refusesBoundsOutOfOrderAndKeysOverTheLimit() {
    Key huge = Key.of(SPEC, "x".repeat(Plan.MAX_KEY_BYTES));

    assertThatThrownBy(() -> Plan.range(SPEC, List.of(M, Key.of(SPEC, "a"))))
        .hasMessageContaining("Bound 1 sorts before bound 0");
    assertThatThrownBy(() -> Plan.range(SPEC, List.of(huge))).hasMessageContaining("up to 32768");
    assertThat(RANGE.router().partition(huge)).isEqualTo(2);
  }
}
