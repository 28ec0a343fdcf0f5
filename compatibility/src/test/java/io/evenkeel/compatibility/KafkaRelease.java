package io.evenkeel.compatibility;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A release of Kafka's clients and Streams that the library supports. */
enum KafkaRelease {
  V3_9("3.9.1"),
  V4_0("4.0.0"),
  V4_4("4.4.0");

  /** What the clients and Streams need that is the same in each release, and our own jar. */
  private static final String SHARED =
      "test-classes|(evenkeel-partitioners|jackson-(core|databind|annotations)|slf4j-(api|simple))"
          + "-\\d.*";

  private final String version;

  KafkaRelease(String version) {
    this.version = version;
  }

  String version() {
    return version;
  }

  /** This release's jars, the library's jar and these tests' classes; no broker and no JUnit. */
  List<Path> classPath() {
    return Stream.concat(jars().stream(), onTestClassPath(SHARED).stream()).toList();
  }

  /**
   * As {@link #classPath()}, for any release that the slow profile fetches. RocksDB is not its own.
   */
  static List<Path> classPath(String version) {
    Stream<Path> kafka =
        Stream.of("kafka-clients-", "kafka-streams-")
            .map(
                name ->
                    Path.of("target", "kafka", "all", name + version + ".jar").toAbsolutePath());
    return Stream.concat(kafka, onTestClassPath(SHARED + "|rocksdbjni.*").stream()).toList();
  }

  /** The entries of this JVM's class path whose file names match. */
  static List<Path> onTestClassPath(String regex) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(Path::of)
        .filter(entry -> entry.getFileName().toString().matches(regex))
        .toList();
  }

  private List<Path> jars() {
    if (this == V4_4) {
      return onTestClassPath("(kafka-clients|kafka-streams|rocksdbjni)-\\d.*");
    }
    try (Stream<Path> jars = Files.list(Path.of("target", "kafka", version))) {
      return jars.map(Path::toAbsolutePath).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
