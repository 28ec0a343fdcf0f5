package io.evenkeel.examples;

import io.evenkeel.streams.Evenkeel;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/** Counts words. Each task counts its own first, so "the" costs no more than any other word. */
public final class WordCount {
  private static final Pattern WORD = Pattern.compile("\\S+", Pattern.UNICODE_CHARACTER_CLASS);

  private WordCount() {}

  /** Splits string values on white space, and writes each word with its count as a long. */
  public static void define(StreamsBuilder builder, String input, String output) {
    KStream<String, String> words =
        builder.stream(input, Consumed.with(Serdes.ByteArray(), Serdes.String()))
            .filter((key, line) -> line != null)
            .flatMapValues(line -> WORD.matcher(line).results().map(MatchResult::group).toList())
            .map((key, word) -> KeyValue.pair(word, word));

    Evenkeel.countByKey(
            words,
            Grouped.with("words", Serdes.String(), Serdes.String()),
            Materialized.as("counts"))
        .toStream()
        .to(output, Produced.with(Serdes.String(), Serdes.Long()));
  }
}
