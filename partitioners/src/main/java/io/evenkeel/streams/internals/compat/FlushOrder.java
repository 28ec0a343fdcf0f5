package io.evenkeel.streams.internals.compat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.LoggerFactory;

/**
 * Whether this release of Streams is known to flush its caches, upstream ones first, before it
 * commits offsets. Kafka does not promise that, and no public API can show it at run time, so only
 * the releases that {@code FlushOrderIT} runs on are trusted.
 */
public final class FlushOrder {
  public static final List<String> TESTED_RELEASES =
      List.of(
          "3.9.0", "3.9.1", "3.9.2", "4.0.0", "4.0.1", "4.0.2", "4.1.0", "4.1.1", "4.1.2", "4.2.0",
          "4.2.1", "4.2.2", "4.3.0", "4.3.1", "4.3.2", "4.4.0");

  public static final boolean IS_KNOWN = check();

  private FlushOrder() {}

  private static boolean check() {
    Properties build = new Properties();
    try (InputStream in =
        KafkaStreams.class.getResourceAsStream("/kafka/kafka-streams-version.properties")) {
      build.load(in == null ? InputStream.nullInputStream() : in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String release = build.getProperty("version", "of an unknown version").strip();
    if (!TESTED_RELEASES.contains(release)) {
      LoggerFactory.getLogger(FlushOrder.class)
          .warn(
              "Evenkeel is not tested with Kafka Streams {}, so aggregations combine nothing and held records are stored one by one. The results are the same.",
              release);
    }
    return TESTED_RELEASES.contains(release);
  }
}
