package io.evenkeel.compatibility;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An installed Java runtime, in which to start a program with a class path of its own. */
record Jvm(Path home) {
  static Jvm current() {
    return new Jvm(Path.of(System.getProperty("java.home")));
  }

  /**
   * The runtime of this feature release that {@code JAVA_<feature>_HOME} names, or else this one or
   * one installed beside it.
   */
  static Optional<Jvm> find(int feature) throws IOException {
    String named = System.getenv("JAVA_" + feature + "_HOME");
    if (named != null) {
      return Optional.of(new Jvm(Path.of(named)));
    }
    try (Stream<Path> siblings = Files.list(current().home().getParent())) {
      for (Path home : Stream.concat(Stream.of(current().home()), siblings.sorted()).toList()) {
        Path release = home.resolve("release");
        if (Files.isReadable(release)
            && Files.readString(release).contains("JAVA_VERSION=\"" + feature)) {
          return Optional.of(new Jvm(home));
        }
      }
    }
    return Optional.empty();
  }

  /** Starts a program of these tests on a Kafka release, appending all that it prints to a file. */
  Process start(KafkaRelease kafka, Class<?> main, Path log, String... args) throws IOException {
    return start(kafka.classPath(), main.getName(), log, args);
  }

  Process start(List<Path> classPath, String main, Path log, String... args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(home.resolve("bin").resolve("java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    // A killed process leaves RocksDB's native library behind, so keep that beside the log.
    command.add("-Djava.io.tmpdir=" + log.toAbsolutePath().getParent());
    command.add("-cp");
    command.add(
        classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    command.add(main);
    command.addAll(List.of(args));
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
        .start();
  }
}
