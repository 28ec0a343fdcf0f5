package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.PlannedStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Random steps and an end that needs event time, both as a topology and as a computation in memory.
 * Records have a name as their key and a unique number as their value.
 */
record Chain(String name, List<Step> steps, End end) {
  static final Duration GRACE = Duration.ofSeconds(3);
  static final TimeWindows WINDOWS = TimeWindows.ofSizeAndGrace(Duration.ofSeconds(2), GRACE);
  static final List<String> NAMES =
      List.of("hot", "a", "c", "e", "i", "k", "m", "o", "q", "s", "w");

  private static final KeySpec SPEC = KeySpec.parse("name string");
  private static final Plan RANGES =
      Plan.range(SPEC, Stream.of("5", "hot").map(bound -> Key.of(SPEC, bound)).toList());
  private static final Plan SPREAD =
      Plan.kafkaDefault(3)
          .withRule(
              Rule.spread(Key.of(KeySpec.SERIALIZED_KEY, "hot".getBytes(UTF_8)), List.of(0, 1, 2)));

  record Event(String key, int id, long time) {}

  /**
   * What a chain may be joined to.
   *
   * @param names has a row for each name
   * @param ids has a record for each number, no later than the input's
   */
  record Sides(KTable<String, String> names, KStream<String, String> ids) {}

  enum Step {
    REKEY,
    FILTER,
    BY_KEY,
    BY_RANGE,
    SKEW_JOIN,
    SPREAD_JOIN,
    UNORDERED_SKEW_JOIN,
    KAFKAS_SHUFFLE
  }

  enum End {
    COMBINED_COUNT,
    SPREAD_COUNT,
    PLAIN_COUNT,
    DISTINCT,
    TABLE_JOIN,
    STREAM_JOIN,
    SORT
  }

  /** One chain for each end. */
  static List<Chain> random(long seed) {
    Random random = new Random(seed);
    return Stream.of(End.values())
        .map(
            end ->
                new Chain(
                    end.name(),
                    random
                        .ints(random.nextInt(1, 4), 0, Step.values().length)
                        .mapToObj(i -> Step.values()[i])
                        .toList(),
                    end))
        .toList();
  }

  /**
   * Whether each result has its count as its value. Otherwise it counts once each time it comes.
   */
  boolean givesTotals() {
    return end.name().endsWith("COUNT");
  }

  /** Each result under the key that {@link #expected} gives it. */
  KStream<String, Long> define(KStream<String, String> input, Sides sides) {
    KStream<String, String> stream = input;
    for (int i = 0; i < steps.size(); i++) {
      stream = define(steps.get(i), name + "-" + i, stream, sides);
    }
    Repartitioned<String, String> shuffle = Repartitioned.as(name);
    Grouped<String, String> grouped = Grouped.as(name + "-count");
    // Without transactions, Kafka's own store can expire a window that a crash makes it count
    // again.
    Materialized<String, Long, WindowStore<Bytes, byte[]>> counts =
        Materialized.<String, Long, WindowStore<Bytes, byte[]>>as(name)
            .withRetention(Duration.ofDays(1));
    KStream<String, String> byId = stream.selectKey((key, id) -> id);
    return switch (end) {
      case COMBINED_COUNT ->
          totals(Evenkeel.countByKey(stream, WINDOWS, grouped, counts).toStream());
      case SPREAD_COUNT ->
          totals(
              Evenkeel.repartition(stream, SPREAD, shuffle)
                  .countByKey(WINDOWS, grouped, counts)
                  .toStream()
                  .toStream());
      case PLAIN_COUNT ->
          totals(
              Evenkeel.repartitionByKey(stream, shuffle)
                  .groupByKey()
                  .windowedBy(WINDOWS)
                  .count(counts)
                  .toStream());
      case DISTINCT ->
          each(Evenkeel.distinct(stream.processValues(WindowAsValue::new), WINDOWS, grouped));
      case TABLE_JOIN ->
          each(
              Evenkeel.repartition(byId, Plan.kafkaDefault(2), shuffle)
                  .join(
                      Evenkeel.repartition(sides.ids(), RANGES, Repartitioned.as(name + "-rows"))
                          .toTable(Materialized.as(name)),
                      (id, row) -> row,
                      Joined.as(name + "-join"))
                  .toUnorderedStream());
      case STREAM_JOIN ->
          each(
              Evenkeel.repartition(byId, RANGES, shuffle)
                  .leftJoin(
                      Evenkeel.repartition(sides.ids(), RANGES, Repartitioned.as(name + "-other")),
                      (id, other) -> other,
                      JoinWindows.ofTimeDifferenceAndGrace(GRACE, GRACE),
                      StreamJoined.<String, String, String>as(name).withName(name + "-join"))
                  .toUnorderedStream());
      case SORT ->
          each(
              Evenkeel.sortByKey(stream, RANGES, WINDOWS, Duration.ofSeconds(2), shuffle)
                  .dropLate()
                  .toStream());
    };
  }

  Map<String, Long> expected(List<Event> input) {
    Stream<Event> events = input.stream();
    for (Step step : steps) {
      events =
          switch (step) {
            case REKEY -> events.map(e -> new Event(rekey(e.key(), e.id()), e.id(), e.time()));
            case FILTER -> events.filter(e -> keeps(e.key(), e.id()));
            default -> events;
          };
    }
    Stream<String> results =
        switch (end) {
          case COMBINED_COUNT, SPREAD_COUNT, PLAIN_COUNT ->
              events.map(e -> e.key() + " " + window(e.time()));
          case DISTINCT -> events.map(e -> e.key() + " " + window(e.time())).distinct();
          case TABLE_JOIN, STREAM_JOIN -> events.map(e -> e.id() + " " + e.id());
          case SORT -> events.map(e -> e.key() + " " + e.id());
        };
    return results.collect(groupingBy(result -> name + " " + result, counting()));
  }

  private static KStream<String, String> define(
      Step step, String name, KStream<String, String> stream, Sides sides) {
    Function<Plan, PlannedStream<String, String>> skewJoin =
        plan ->
            Evenkeel.skewJoin(
                stream.selectKey((key, id) -> key),
                sides.names(),
                (id, row) -> id,
                plan,
                Joined.as(name));
    return switch (step) {
      case REKEY -> stream.selectKey((key, id) -> rekey(key, Integer.parseInt(id)));
      case FILTER -> stream.filter((key, id) -> keeps(key, Integer.parseInt(id)));
      case BY_KEY -> Evenkeel.repartitionByKey(stream, Repartitioned.as(name));
      case BY_RANGE -> Evenkeel.repartition(stream, RANGES, Repartitioned.as(name)).toStream();
      case SKEW_JOIN -> skewJoin.apply(RANGES).toStream();
      case SPREAD_JOIN -> skewJoin.apply(SPREAD).toUnorderedStream();
      case UNORDERED_SKEW_JOIN ->
          Evenkeel.unorderedSkewJoin(
              stream.selectKey((key, id) -> key), sides.names(), (id, row) -> id, Joined.as(name));
      case KAFKAS_SHUFFLE -> stream.repartition(Repartitioned.as(name));
    };
  }

  private KStream<String, Long> totals(KStream<Windowed<String>, Long> counts) {
    return counts.selectKey((at, count) -> name + " " + at.key() + " " + at.window().start());
  }

  private KStream<String, Long> each(KStream<String, String> results) {
    return results.map((key, value) -> KeyValue.pair(name + " " + key + " " + value, 1L));
  }

  private static String rekey(String key, int id) {
    return NAMES.get((NAMES.indexOf(key) + id % 2) % NAMES.size());
  }

  /** Takes out the whole of one name, so that a partition may have input and give nothing. */
  private static boolean keeps(String key, int id) {
    return !key.equals("a") && id % 5 != 0;
  }

  private static long window(long time) {
    return time - time % WINDOWS.size();
  }

  private static final class WindowAsValue
      extends ContextualFixedKeyProcessor<String, String, String> {
    @Override
    public void process(FixedKeyRecord<String, String> record) {
      context().forward(record.withValue(String.valueOf(window(record.timestamp()))));
    }
  }
}
