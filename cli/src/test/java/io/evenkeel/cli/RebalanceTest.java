package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
class RebalanceTest {
  private static final Plan PLAIN = Plan.kafkaDefault(Tenants.PARTITIONS);

  @Test
  void withNoConsentItPreviewsAndPrintsTheCommandToGoAhead() {
    Tenants orders = Tenants.governed().surge();

    String preview = rebalance(orders, "--spread acme=6").expect(0).out();

    assertThat(preview)
        .contains("spread acme on ", " since ", "Nothing has changed")
        .containsPattern("Skew goes from [45]\\.\\d+ to 1\\.[345]");
    assertThat(orders.active()).isEqualTo(PLAIN);
    CommandResult.of(
            preview.substring(preview.lastIndexOf("evenkeel ") + "evenkeel ".length()).strip())
        .expect(0);
    assertThat(orders.active().rules())
        .singleElement()
        .satisfies(rule -> assertThat(rule.partitions()).hasSize(6));
    assertThat(Tenants.moved(PLAIN, orders.active())).isZero();
  }

  @Test
  void itKeepsTheSubKeyAndTheOtherRules() {
    Tenants orders = hot(Tenants.governed());
    rebalance(orders, "--spread acme --pin vip=3 --allow-moves --sub-key", "value.user int")
        .expect(0);
    Plan first = orders.active();

    rebalance(orders, "--spread globex=2 --allow-moves").expect(0);

    assertThat(orders.active().rules()).hasSize(3).containsAll(first.rules());
    assertThat(orders.active().subKey()).hasToString("value.user int");
    assertThat(CommandResult.onBroker("plans list " + orders).out())
        .contains("sub-key value.user int, was none", "spread globex on");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void isolatingMovesNoOtherKeyIfAPartitionIsAddedAndReleasingUndoesIt(boolean adds) {
    Tenants orders = hot(Tenants.governed());

    rebalance(orders, "--isolate acme --allow-moves" + (adds ? " --partitions 13" : "")).expect(0);

    assertThat(Tenants.moved(PLAIN, orders.active())).isBetween(adds ? 0L : 100L, adds ? 0L : 220L);
    assertThat(Traffic.topics().endOffsets(orders.toString())).hasSize(adds ? 13 : 12);
    rebalance(orders, "--release acme --allow-moves").expect(0);
    assertThat(orders.active()).isEqualTo(PLAIN);
  }

  @Test
  void withNoKeyNamedItMovesTheLeastThatRestoresBalance() {
    Tenants surging = Tenants.governed().surge();
    Tenants calm = Tenants.governed().send(Map.of(), 3000, 5, 0, null);

    rebalance(surging, "--allow-moves").expect(0);

    assertThat(Tenants.moved(PLAIN, surging.active())).isZero();
    assertThat(surging.active().rules()).singleElement().matches(rule -> !rule.byHand());
    assertThat(rebalance(calm, "--allow-moves").expect(0).out()).contains("nothing to change");
  }

  @Test
  void withNoPlanItStartsFromWhereTheRecordsLie() {
    Tenants orders = Tenants.create();
    Plan crc = Plan.hash(KeyHash.CRC32, KeySpec.SERIALIZED_KEY, Tenants.PARTITIONS);
    Router router = crc.router();
    orders
        .traffic()
        .send(
            3000,
            i -> {
              byte[] key = orders.record(null, null, "acme").key();
              return orders.traffic().record(router.partition("", null, key, null, null), key);
            });

    assertThat(rebalance(orders, "--isolate acme --partitions 13 --allow-moves").expect(1).err())
        .contains("Growing");
    assertThat(rebalance(orders, "--spread acme --allow-moves").expect(0).out())
        .contains("From crc32 hash", "evenkeel.topics=" + orders, "--release acme");

    assertThat(Tenants.moved(crc, orders.active())).isZero();
  }

  @Test
  void aSubKeyIsMeasuredAndOneThatWouldFailSendsIsRefused() {
    Tenants orders = hot(Tenants.governed());

    assertThat(
            rebalance(orders, "--spread acme --allow-moves --sub-key", "value.usr int")
                .expect(1)
                .err())
        .contains("would fail");
    Matcher predicted =
        Pattern.compile("Skew goes from \\S+ to (\\d+\\.\\d+)")
            .matcher(
                rebalance(orders, "--spread acme --allow-moves --sub-key", "value.kind int")
                    .expect(0)
                    .out());

    long[] before = Traffic.topics().endOffsets(orders.toString());
    new Tenants(orders.traffic(), new Random(1)).send(orders.following(), 6000, 0, 0, "acme");
    long[] added = Traffic.topics().endOffsets(orders.toString());
    Arrays.setAll(added, p -> added[p] - before[p]);
    assertThat(predicted.find()).isTrue();
    assertThat(Double.parseDouble(predicted.group(1)))
        .isGreaterThan(2)
        .isCloseTo(Skew.of(added), withinPercentage(2));
  }

  @Test
  void badInputIsRefusedWithItsRemedy() {
    Tenants orders = hot(Tenants.governed());

    assertThat(rebalance(orders, "--release acme").refusal()).contains("no rule for");
    assertThat(rebalance(orders, "--spread acme=13").refusal()).contains("12 are open");
    assertThat(rebalance(orders, "--pin acme").refusal()).contains("ORD=3");
    assertThat(rebalance(orders, "--pin acme=12").refusal()).contains("0 to 11");
  }

  private static Tenants hot(Tenants orders) {
    return orders.send(Map.of(), 6000, 5, 0, "acme");
  }

  private static CommandResult rebalance(Tenants orders, String options, Object... more) {
    return CommandResult.of(
        "rebalance --target %s --bootstrap-server %s %s"
            .formatted(orders, LocalKafka.shared().bootstrapServers(), options),
        more);
  }
}
