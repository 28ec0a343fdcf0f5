package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is decided when a topology is built, and what a user's own tests can see. */
class PlannedTopologyTest {
  private static final Plan OTHER_RANGES = Plans.range(Plans.SPEC, "c", "d", "e");

  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();

  @Test
  void runsUnderTheTestDriverAndKeepsNullKeys() {
    Repartitioned<String, String> again = Repartitioned.with(STRINGS, STRINGS).withName("again");
    Evenkeel.repartition(declared("in", RANGES).toStream(), SPREAD, again).to("out");
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "z", "1", 0);
      driver.send("in", null, "2", 0);
      driver.send("in", "hot", null, 0);

      assertThat(driver.read("out")).containsExactly("z=1", "null=2", "hot=null");
    }
  }

  @Test
  void shufflesNothingWherePlansAgree() {
    Plan equal = Plan.fromJson(RANGES.toJson());
    PlannedTable<String, String> rows = declared("rows", equal).toTable(Materialized.as("rows"));
    declared("a", RANGES)
        .mapValues((key, value) -> value)
        .join(rows, String::concat, joined("j"))
        .join(declared("b", equal), String::concat, windows(), streamJoined("s"))
        .reduceByKey(String::concat, Grouped.with("r", STRINGS, STRINGS), Materialized.as("r"))
        .join(rows, String::concat, joined("t"));

    assertThat(shuffles()).isEmpty();
  }

  @Test
  void shufflesOneSideWherePlansDiffer() {
    PlannedTable<String, String> rows = declared("rows", RANGES).toTable(Materialized.as("rows"));
    declared("a", OTHER_RANGES).join(rows, String::concat, joined("j"));
    declared("b", RANGES).join(declared("c", SPREAD), String::concat, windows(), streamJoined("s"));
    rows.join(
        declared("d", OTHER_RANGES).toTable(Materialized.as("d")), String::concat, joined("t"));

    assertThat(shuffles()).containsOnly("j", "s-right", "t");
  }

  @Test
  void shufflesBothSidesWhereEqualPlansSplitKeys() {
    declared("a", SPREAD).join(declared("b", SPREAD), String::concat, windows(), streamJoined("s"));

    assertThat(shuffles()).containsOnly("s-left", "s-right");
  }

  @Test
  void refusesWhatNeedsTheOrderThatSpreadingGaveUp() {
    PlannedStream<String, String> spread = declared("in", SPREAD);

    assertThatIllegalStateException()
        .isThrownBy(spread::toStream)
        .withMessageContaining("toUnorderedStream");
    assertThatIllegalStateException()
        .isThrownBy(() -> spread.toTable(Materialized.as("t")))
        .withMessageContaining("A table needs all records of a key on one partition");
    assertThatIllegalStateException()
        .isThrownBy(() -> spread.processValues(() -> record -> {}, "store"))
        .withMessageContaining("A processor with a store");
  }

  @Test
  void refusesOptionsThatContradictThePlan() {
    Repartitioned<String, String> sized =
        Repartitioned.with(STRINGS, STRINGS).withName("r").withNumberOfPartitions(8);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Evenkeel.repartition(builder.stream("a"), RANGES, sized))
        .withMessage(
            "This operator decides placement; do not give Repartitioned a number of partitions.");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Evenkeel.to(
                    builder.stream("b"),
                    "out",
                    SPREAD,
                    (k, v) -> v,
                    Produced.with(STRINGS, STRINGS)))
        .withMessageContaining("derived columns would have no effect");
  }

  @Test
  void keyByJoinsKeysThatDifferOnlyOutsideTheSpec() {
    KeySpec spec = KeySpec.parse("origin string, day int");
    Serde<Key> keys = Evenkeel.keySerde(spec);
    KTable<Key, String> rows =
        Evenkeel.keyBy(builder.stream("rows", strings()), spec)
            .toTable(Materialized.with(keys, STRINGS));
    Evenkeel.keyBy(builder.stream("in", strings()), spec)
        .join(rows, String::concat, Joined.with(keys, STRINGS, STRINGS))
        .selectKey((key, value) -> key.toString())
        .to("out");
    try (Driver driver = new Driver(builder, state)) {
      driver.send("rows", "{\"origin\":\"ORD\",\"day\":1}", "row", 0);
      driver.send("in", "{\"day\":1,\"gate\":7,\"origin\":\"ORD\"}", "hit-", 1);
      driver.send("in", "{\"origin\":\"ORD\",\"day\":2}", "miss-", 1);

      assertThat(driver.read("out")).containsExactly("ORD,1=hit-row");
    }
  }

  @Test
  void keySerdeRefusesUntypedSpecsAndOtherFormats() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Evenkeel.keySerde(KeySpec.parse("id")))
        .withMessageContaining("needs one");
    assertThatThrownBy(
            () -> Evenkeel.keySerde(Plans.SPEC).deserializer().deserialize("t", new byte[] {2}))
        .hasMessageContaining("not in Evenkeel's format 1");
  }

  private PlannedStream<String, String> declared(String topic, Plan plan) {
    return Evenkeel.stream(builder, topic, plan, strings());
  }

  private List<String> shuffles() {
    return Pattern.compile("topic: (\\S+)-repartition")
        .matcher(builder.build().describe().toString())
        .results()
        .map(sink -> sink.group(1))
        .toList();
  }

  private static Joined<String, String, String> joined(String name) {
    return Joined.with(STRINGS, STRINGS, STRINGS, name);
  }

  private static StreamJoined<String, String, String> streamJoined(String name) {
    return StreamJoined.with(STRINGS, STRINGS, STRINGS).withName(name).withStoreName(name);
  }

  private static JoinWindows windows() {
    return JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofMinutes(1));
  }
}
