package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The DSL numbers the stores and topics that a user leaves unnamed. If an operator used up more
 * numbers than it did in 0.1.0, those after it would be renamed, and their state left behind.
 */
class GeneratedNamesTest {
  private static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));
  private static final JoinWindows NEAR = JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ZERO);
  private static final Grouped<String, String> GROUPED = Grouped.with("g", STRINGS, STRINGS);
  private static final Joined<String, String, String> JOINED =
      Joined.with(STRINGS, STRINGS, STRINGS, "j");
  private static final Plan HASH = Plan.kafkaDefault(4);

  private final StreamsBuilder builder = new StreamsBuilder();

  @ParameterizedTest
  @CsvSource({
    "count, 8",
    "windowed reduce, 8",
    "distinct, 6",
    "to, 2",
    "repartition, 7",
    "sort, 9",
    "skew join, 8",
    "re-keyed skew join, 12",
    "whole count, 7",
    "split count, 10",
    "table join, 10",
    "stream join, 17",
    "table-table join, 15",
    "plain table, 9"
  })
  void anOperatorUsesUpAsManyNumbersAsInTheFirstRelease(String operator, int next) {
    assertThat(nextNumberAfter(operator)).isEqualTo(next);
  }

  int nextNumberAfter(String operator) {
    switch (operator) {
      case "count" -> Evenkeel.countByKey(plain(), GROUPED, Materialized.as("s"));
      case "windowed reduce" ->
          Evenkeel.reduceByKey(plain(), MINUTES, String::concat, GROUPED, Materialized.as("s"));
      case "distinct" -> Evenkeel.distinct(plain(), MINUTES, GROUPED);
      case "to" -> Evenkeel.to(plain(), "out", SPREAD, Produced.with(STRINGS, STRINGS));
      case "repartition" -> Evenkeel.repartition(plain(), SPREAD, named()).to("out");
      case "sort" -> Evenkeel.sortByKey(plain(), RANGES, MINUTES, named()).late();
      case "skew join" ->
          Evenkeel.skewJoin(plain(), builder.table("t", strings()), String::concat, SPREAD, JOINED);
      case "re-keyed skew join" ->
          Evenkeel.leftSkewJoin(
              plain().selectKey((k, v) -> v),
              builder.table("t", strings()),
              String::concat,
              SPREAD,
              JOINED);
      case "whole count" ->
          declared("a", RANGES)
              .countByKey(MINUTES, GROUPED, Materialized.as("s"))
              .toStream()
              .toStream();
      case "split count" -> declared("a", SPREAD).countByKey(GROUPED, Materialized.as("s"));
      case "table join" -> declared("a", RANGES).join(table("b", HASH), String::concat, JOINED);
      case "stream join" ->
          declared("a", SPREAD)
              .join(
                  declared("b", SPREAD),
                  String::concat,
                  NEAR,
                  StreamJoined.with(STRINGS, STRINGS, STRINGS).withName("j"));
      case "table-table join" -> table("a", RANGES).join(table("b", HASH), String::concat, JOINED);
      case "plain table" -> table("a", RANGES).toTable(GROUPED, Materialized.as("s"));
      default -> throw new IllegalArgumentException(operator);
    }
    builder.stream("probe");
    return Pattern.compile("SOURCE-(\\d+) \\(topics: \\[probe")
        .matcher(builder.build().describe().toString())
        .results()
        .mapToInt(found -> Integer.parseInt(found.group(1)))
        .findAny()
        .orElseThrow();
  }

  private KStream<String, String> plain() {
    return builder.stream("in", strings());
  }

  private PlannedStream<String, String> declared(String topic, Plan plan) {
    return Evenkeel.stream(builder, topic, plan, strings());
  }

  private PlannedTable<String, String> table(String topic, Plan plan) {
    return declared(topic, plan).toTable(Materialized.as(topic));
  }

  private static Repartitioned<String, String> named() {
    return Repartitioned.with(STRINGS, STRINGS).withName("r");
  }
}
