package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentationTest {
  private static final Pattern JAVA = Pattern.compile("(?ms)^```java\n(.*?)^```");
  private static final Pattern LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)");
  private static final List<String> PACKAGES =
      List.of(
          "java.nio.file",
          "java.time",
          "java.util",
          "org.apache.kafka.clients.consumer",
          "org.apache.kafka.clients.producer",
          "org.apache.kafka.common.serialization",
          "org.apache.kafka.common.utils",
          "org.apache.kafka.streams",
          "org.apache.kafka.streams.kstream",
          "org.apache.kafka.streams.state",
          "org.apache.avro.generic",
          "io.evenkeel.avro",
          "io.evenkeel.consumer",
          "io.evenkeel.hash",
          "io.evenkeel.key",
          "io.evenkeel.plan",
          "io.evenkeel.producer",
          "io.evenkeel.sample",
          "io.evenkeel.streams",
          "io.evenkeel.streams.sampling",
          "io.evenkeel.topic");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(
              Stream.of(Path.of("../README.md")),
              docs.filter(file -> file.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  static List<Path> pagesWithCode() throws IOException {
    return pages().stream().filter(page -> JAVA.matcher(read(page)).find()).toList();
  }

  /** A page's blocks are the statements of one method, in which two variables are given. */
  @ParameterizedTest
  @MethodSource("pagesWithCode")
  void theCodeCompiles(Path page, @TempDir Path folder) throws IOException {
    List<String> lines =
        JAVA.matcher(read(page)).results().flatMap(block -> block.group(1).lines()).toList();
    String source =
        PACKAGES.stream().map(name -> "import " + name + ".*;").collect(joining())
            + lines.stream().filter(line -> line.startsWith("import ")).collect(joining())
            + "class Page { void page(StreamsBuilder builder, Properties props) throws Exception {\n"
            + lines.stream().filter(line -> !line.startsWith("import ")).collect(joining("\n"))
            + "\n}}";
    Path file = Files.writeString(folder.resolve("Page.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, "-proc:none", "-encoding", "UTF-8", file.toString());

    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theLinksLeadSomewhere(Path page) {
    for (MatchResult link : LINK.matcher(read(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));

      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(anchors(target)).as(link.group()).contains(link.group(2));
      }
    }
  }

  private static Stream<String> anchors(Path page) {
    return read(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(heading -> heading.replace(' ', '-'));
  }

  private static String read(Path page) {
    try {
      return Files.readString(page);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
