package io.evenkeel.compatibility;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** The main method of an application that a {@link CrashRun} starts. */
final class Instance {
  private Instance() {}

  /** Takes a file of Streams settings, which also names the topics. */
  static void run(String settings, BiConsumer<StreamsBuilder, Properties> topology)
      throws IOException {
    Properties config = new Properties();
    try (Reader file = Files.newBufferedReader(Path.of(settings))) {
      config.load(file);
    }
    StreamsBuilder builder = new StreamsBuilder();
    topology.accept(builder, config);
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(failure -> SHUTDOWN_CLIENT);
    streams.start();
    // Standard input ends when the test's JVM does.
    System.in.read();
    Runtime.getRuntime().halt(0);
  }
}
