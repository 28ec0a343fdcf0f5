package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Sums.AT_LEAST_ONCE;
import static io.evenkeel.benchmarks.operators.Sums.EXACTLY_ONCE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.streams.KeyValue;

/** Sums over keys that repeat, where the combiner should win. */
public final class SkewedSumSuite implements Suite {
  private static final int RECORDS = 4_000_000;
  private static final int WORDS_PER_LINE = 25;

  @Override
  public void run(Report report) throws IOException {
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

  private static Supplier<String> zipf(double exponent, int keys) {
    double[] below =
        IntStream.rangeClosed(1, keys).mapToDouble(k -> Math.pow(k, -exponent)).toArray();
    Arrays.parallelPrefix(below, Double::sum);
    Random random = new Random(1);
    return () ->
        "key" + Math.abs(Arrays.binarySearch(below, random.nextDouble(below[keys - 1])) + 1);
  }

  /** Lines that hold each word as often as the book does, five times over. */
  private static Sums words(Race race) throws IOException {
    List<String> words = new ArrayList<>();
    try (InputStream counts =
        Objects.requireNonNull(Suite.class.getResourceAsStream("/kjv-word-counts.csv"))) {
      new String(counts.readAllBytes(), UTF_8)
          .lines()
          .skip(1)
          .map(line -> line.split(",", 2))
          .forEach(row -> words.addAll(Collections.nCopies(5 * Integer.parseInt(row[1]), row[0])));
    }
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
