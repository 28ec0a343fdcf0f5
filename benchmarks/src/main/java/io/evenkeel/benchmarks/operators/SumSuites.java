package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Sums.AT_LEAST_ONCE;
import static io.evenkeel.benchmarks.operators.Sums.EXACTLY_ONCE;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.cli.source.BundledFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.streams.KeyValue;

/** Sums, with the combiner and without. */
public final class SumSuites {
  private static final int RECORDS = 4_000_000;
  private static final int UNIFORM_KEYS = 2_000_000;
  private static final int WORDS_PER_LINE = 25;

  private SumSuites() {}

  /** Keys that hardly repeat, where the combiner should step aside. */
  public static void uniform(Report report) throws IOException {
    Random random = new Random(1);
    Sums sums = Sums.byValue(new Race(), UNIFORM_KEYS, () -> "key" + random.nextInt(UNIFORM_KEYS));
    sums.warmUp(AT_LEAST_ONCE, UNIFORM_KEYS / 4);
    sums.report(report, "sum over 2 million uniform keys", AT_LEAST_ONCE, 0.95);
  }

  /** Keys that repeat, where the combiner should win. */
  public static void skewed(Report report) throws IOException {
    Race race = new Race();
    Sums zipf = Sums.byValue(race, RECORDS, zipf(1.1, 100_000));
    zipf.warmUp(EXACTLY_ONCE, RECORDS / 2);
    Map<String, ?> everySecond =
        Map.of("processing.guarantee", "exactly_once_v2", "commit.interval.ms", 1000);
    String what = "sum over Zipf 1.1, 100,000 keys, ";
    zipf.report(report, what + "exactly-once, 100 ms commits", EXACTLY_ONCE, 2.3);
    zipf.report(report, what + "exactly-once, 1 s commits", everySecond, 3);
    zipf.report(report, what + "at-least-once", AT_LEAST_ONCE, 3);
    words(race).report(report, "word count over the Bible's words, shuffled", AT_LEAST_ONCE, 4);
  }

  static Supplier<String> zipf(double exponent, int keys) {
    double[] below =
        IntStream.rangeClosed(1, keys).mapToDouble(k -> Math.pow(k, -exponent)).toArray();
    Arrays.parallelPrefix(below, Double::sum);
    Random random = new Random(1);
    return () ->
        "key" + Math.abs(Arrays.binarySearch(below, random.nextDouble(below[keys - 1])) + 1);
  }

  /** Lines that hold each word as often as the book does, five times over. */
  private static Sums words(Race race) {
    List<String> words = new ArrayList<>();
    BundledFiles.text(Suite.class, "/kjv-word-counts.csv")
        .lines()
        .skip(1)
        .map(line -> line.split(",", 2))
        .forEach(row -> words.addAll(Collections.nCopies(5 * Integer.parseInt(row[1]), row[0])));
    Collections.shuffle(words, new Random(1));
    int lines = words.size() / WORDS_PER_LINE;
    String topic =
        race.load(
            Sums.PARTITIONS,
            lines,
            i ->
                KeyValue.pair(
                    null,
                    String.join(" ", words.subList(i * WORDS_PER_LINE, (i + 1) * WORDS_PER_LINE))));
    return new Sums(
        race,
        topic,
        lines * WORDS_PER_LINE,
        input ->
            input
                .flatMapValues(line -> Arrays.asList(line.split(" ", -1)))
                .map((none, word) -> KeyValue.pair(word, 1L)));
  }
}
