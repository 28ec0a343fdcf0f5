package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.terminal.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Keeps docs/cli.md, from its marker on, the same as the commands' help. */
class ReferenceTest {
  private static final Path PAGE = Path.of("../docs/cli.md");
  private static final String MARKER =
      "<!-- The rest is generated: mvn -pl cli -am test -Dtest=ReferenceTest -Ddocs.update -->\n";

  private final Map<String, String> firstSeenIn = new HashMap<>();

  @Test
  void theReferenceIsCurrent() throws IOException {
    String page = Files.readString(PAGE);
    String expected = page.substring(0, page.indexOf(MARKER)) + MARKER + reference();
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(PAGE, expected);
    }
    assertThat(PAGE).as("regenerate it: %s", MARKER).hasContent(expected);
  }

  private String reference() {
    PrintWriter unused = new PrintWriter(Writer.nullWriter());
    CommandLine evenkeel =
        Evenkeel.commandLine(
            new Console(InputStream.nullInputStream(), unused, unused, Terminal.PLAIN, false));
    StringBuilder reference = new StringBuilder(section("Commands", "--help"));
    evenkeel
        .getSubcommands()
        .forEach(
            (name, command) -> {
              reference.append(section(name, name + " --help"));
              for (String action : command.getSubcommands().keySet()) {
                reference.append(section(name + " " + action, name + " " + action + " --help"));
              }
            });
    return reference.toString();
  }

  /** A group of options that commands share is listed once. */
  private String section(String title, String command) {
    String help = CommandResult.of(command).expect(0).out();
    assertThat(help).contains("Examples:");
    assertThat(help.lines()).allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
    StringJoiner text = new StringJoiner("\n\n", "\n## " + title + "\n\n```text\n", "\n```\n");
    for (String paragraph : help.replaceAll("(?m) +$", "").strip().split("\n\n+", -1)) {
      String first = paragraph.contains(":\n") ? firstSeenIn.putIfAbsent(paragraph, title) : null;
      text.add(
          first == null
              ? paragraph
              : paragraph.lines().findFirst().orElseThrow() + " as for " + first + ".");
    }
    return text.toString();
  }
}
