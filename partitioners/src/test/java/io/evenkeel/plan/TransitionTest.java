package io.evenkeel.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.internals.Transition;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransitionTest {
  private static final KeySpec TEXT = KeySpec.parse("k string");
  private static final Key HOT = Key.of(TEXT, "hot");

  @Test
  void neverMissesAMove() {
    RandomPlans random = new RandomPlans(1);
    for (int round = 0; round < 500; round++) {
      Plan before = random.plan();
      Plan after = random.plan(before.keySpec());
      Transition transition = Transition.between(before, after);
      Router from = before.router();
      Router to = after.router();
      Stream<Key> ruled =
          Stream.of(before, after).flatMap(plan -> plan.rules().stream()).map(Rule::key);
      for (Key key :
          Stream.concat(ruled, Stream.generate(() -> random.key(before.keySpec())).limit(40))
              .toList()) {
        int old = from.partition(key);
        int now = to.partition(key);
        if (!key.isAbsent() && !from.partitionsOf(key).equals(to.partitionsOf(key)) && old != now) {
          assertThat(transition.sourcesOf(now)).as("%s in round %d", key, round).contains(old);
        }
      }
    }
  }

  @Test
  void aPlanThatReplacesItselfMovesNothing() {
    RandomPlans random = new RandomPlans(2);
    for (int round = 0; round < 200; round++) {
      Plan plan = random.plan();

      assertThat(moves(plan, plan)).isEmpty();
    }
  }

  @Test
  void isExactBetweenSlotTablesOfDifferentSizes() {
    Random random = new Random(3);
    for (int round = 0; round < 50; round++) {
      Plan before = slots(random.ints(1 + random.nextInt(12), 0, 8).boxed().toList());
      Plan after = slots(random.ints(1 + random.nextInt(12), 0, 8).boxed().toList());

      assertThat(moves(before, after))
          .isEqualTo(
              observed(before, after, (router, i) -> router.partition(Key.of(TEXT, "key-" + i))));
    }
  }

  @Test
  void isExactForAKeyThatIsSpreadBySubKey() {
    Random random = new Random(4);
    KeySpec order = KeySpec.parse("value.order int");
    for (int round = 0; round < 50; round++) {
      List<Plan> plans =
          Stream.generate(
                  () -> {
                    List<Integer> partitions =
                        random.ints(0, 8).distinct().limit(2 + random.nextInt(3)).boxed().toList();
                    List<Integer> weights = random.ints(partitions.size(), 1, 4).boxed().toList();
                    return slots(List.of(0))
                        .withRule(new Rule(HOT, Rule.Kind.SPREAD, partitions, weights, true))
                        .withSubKey(order);
                  })
              .limit(2)
              .toList();

      assertThat(moves(plans.get(0), plans.get(1)))
          .isEqualTo(
              observed(
                  plans.get(0),
                  plans.get(1),
                  (router, i) -> router.partition(HOT, Key.of(order, i))));
    }
  }

  @Test
  void movingOneBoundIsOneMove() {
    assertThat(moves(ranges("f", "p"), ranges("k", "p"))).containsExactly("1 to 0");
  }

  @Test
  void pinningOneKeyIsOneMoveAndReleasingItTheReverse() {
    Plan pinned = ranges("f", "p").withRule(Rule.pin(HOT, 2));

    assertThat(moves(ranges("f", "p"), pinned)).containsExactly("1 to 2");
    assertThat(moves(pinned, ranges("f", "p"))).containsExactly("2 to 1");
  }

  @Test
  void underAnotherKeySpecAnyPartitionInUseMayGiveToAnyOther() {
    assertThat(moves(Plan.kafkaDefault(2), slots(List.of(1, 5))))
        .containsExactly("0 to 1", "0 to 5", "1 to 5");
  }

  private static Set<String> moves(Plan before, Plan after) {
    Transition transition = Transition.between(before, after);
    Set<String> moves = new TreeSet<>();
    for (int to = 0; to < after.partitions(); to++) {
      for (int from : transition.sourcesOf(to)) {
        moves.add(from + " to " + to);
      }
    }
    return moves;
  }

  /** The moves that some thousands of records make. */
  private static Set<String> observed(
      Plan before, Plan after, BiFunction<Router, Integer, Integer> place) {
    Router from = before.router();
    Router to = after.router();
    return IntStream.range(0, 3000)
        .filter(i -> !place.apply(from, i).equals(place.apply(to, i)))
        .mapToObj(i -> place.apply(from, i) + " to " + place.apply(to, i))
        .collect(Collectors.toSet());
  }

  private static Plan slots(List<Integer> slots) {
    return new Plan(TEXT, 8, new Base.Hash(KeyHash.SQL, slots), List.of(), null);
  }

  private static Plan ranges(String... bounds) {
    return Plan.range(TEXT, Stream.of(bounds).map(bound -> Key.of(TEXT, bound)).toList());
  }
}
