package io.evenkeel.sample;

import static io.evenkeel.sample.Workload.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How even plans are, found by routing every record. The figures are printed for the docs. */
@Tag("slow")
class BalanceTest {
  private static final int[] PARTITIONS = {12, 64, 256};
  private static final double[] RANGE_LIMITS = {1.01, 1.02, 1.05};
  private static final Map<String, Supplier<Workload>> SKEWED =
      Map.of(
          "flights", () -> Workload.read("flight-origins.csv"),
          "words", () -> Workload.read("kjv-word-counts.csv"),
          "zipf", () -> Workload.zipf(1_000_000, 2_000_000, 7));

  @ParameterizedTest
  @CsvSource({"uniform,false", "uniform,true", "lognormal,false", "lognormal,true"})
  void rangesAreEvenOnDistinctKeys(String shape, boolean sorted) {
    Random random = new Random(5);
    boolean uniform = shape.equals("uniform");
    Object[] values =
        Stream.<Object>generate(
                () ->
                    uniform ? (Object) random.nextLong() : (Object) Math.exp(random.nextGaussian()))
            .limit(2_000_000)
            .toArray();
    if (sorted) {
      Arrays.sort(values);
    }
    KeySpec spec = KeySpec.parse(uniform ? "k bigint" : "k double");

    assertEven(shape + (sorted ? ", sorted" : ""), rangeSkews(spec, () -> Arrays.stream(values)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"flights", "words", "zipf"})
  void skewedKeysAreAsEvenAsTheyCanBe(String name) {
    Workload workload = SKEWED.get(name).get();
    for (int partitions : PARTITIONS) {
      Strategy hash = Strategy.hash(partitions).withKey(TEXT);
      Strategy range = Strategy.range(partitions).withKey(TEXT);
      KeySummary summary = workload.summarize(hash);
      Plan rangeSpread = range.withHotKeys(HotKeys.SPREAD).plan(summary);
      double[] skews =
          Stream.of(
                  hash.plan(summary),
                  range.plan(summary),
                  hash.withHotKeys(HotKeys.SPREAD).plan(summary),
                  rangeSpread)
              .mapToDouble(workload::skew)
              .toArray();
      double floor = workload.floor(partitions);
      double best = workload.bestContiguous(partitions);

      report(
          name,
          partitions,
          "hash %.3f (floor %.3f), range %.3f (best %.3f), spread %.3f and %.3f",
          skews[0],
          floor,
          skews[1],
          best,
          skews[2],
          skews[3]);
      assertThat(skews[0]).isLessThanOrEqualTo(1.03 * floor);
      assertThat(skews[1]).isLessThanOrEqualTo(1.03 * best);
      assertThat(Math.max(skews[2], skews[3])).isLessThanOrEqualTo(1.05);
      assertThat(rangeSpread.keepsKeyOrder()).isTrue();
    }
  }

  @Test
  void twentyMillionDistinctKeysPlanInASmallHeap() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    Process child =
        new ProcessBuilder(java, "-Xmx256m", "-cp", classPath, ManyKeys.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = String.join("\n", child.inputReader().lines().toList());

    assertThat(child.waitFor()).as(output).isZero();
    assertEven("20 million distinct", output.lines().mapToDouble(Double::parseDouble).toArray());
  }

  private static void assertEven(String keys, double[] skews) {
    for (int i = 0; i < PARTITIONS.length; i++) {
      report(keys, PARTITIONS[i], "range %.4f", skews[i]);
      assertThat(skews[i]).isLessThanOrEqualTo(RANGE_LIMITS[i]);
    }
  }

  /** The skew at each partition count. */
  private static double[] rangeSkews(KeySpec spec, Supplier<Stream<Object>> values) {
    List<Strategy> strategies =
        Arrays.stream(PARTITIONS).mapToObj(n -> Strategy.range(n).withKey(spec)).toList();
    List<KeySummary> summaries = strategies.stream().map(Strategy::newSummary).toList();
    values.get().map(v -> Key.of(spec, v)).forEach(key -> summaries.forEach(s -> s.add(key, 10)));
    Router[] routers = new Router[PARTITIONS.length];
    Arrays.setAll(routers, i -> strategies.get(i).plan(summaries.get(i)).router());
    long[][] loads = Arrays.stream(PARTITIONS).mapToObj(long[]::new).toArray(long[][]::new);
    values
        .get()
        .forEach(
            value -> {
              for (int i = 0; i < routers.length; i++) {
                loads[i][routers[i].partition("t", value, null, null, null)]++;
              }
            });
    return Arrays.stream(loads).mapToDouble(Workload::skew).toArray();
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void report(String keys, int partitions, String format, Object... figures) {
    System.out.println(keys + " on " + partitions + ": " + String.format(format, figures));
  }

  /** Run in a JVM of its own, for the heap limit. */
  static final class ManyKeys {
    private ManyKeys() {}

    public static void main(String[] args) {
      Supplier<Stream<Object>> keys =
          () -> new SplittableRandom(6).longs(20_000_000).mapToObj(Long::valueOf);
      Arrays.stream(rangeSkews(KeySpec.parse("k bigint"), keys)).forEach(System.out::println);
    }
  }
}
