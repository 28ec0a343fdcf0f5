package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.local.LocalKafka;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/** One run of the command. A command is words with spaces between, and then more. */
record CommandResult(int status, String out, String err) {
  static CommandResult of(String words, Object... more) {
    return withInput(new byte[0], words, more);
  }

  static CommandResult withInput(String input, String words, Object... more) {
    return withInput(input.getBytes(UTF_8), words, more);
  }

  static CommandResult withInput(byte[] input, String words, Object... more) {
    String[] args =
        Stream.concat(
                Arrays.stream(words.split(" ", -1)), Arrays.stream(more).map(Object::toString))
            .toArray(String[]::new);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Evenkeel.run(
            new ByteArrayInputStream(input), new PrintWriter(out), new PrintWriter(err), args);
    return new CommandResult(status, out.toString(), err.toString());
  }

  /** A run against the shared broker. */
  static CommandResult onBroker(String words, Object... more) {
    return of(words + " --bootstrap-server " + LocalKafka.shared().bootstrapServers(), more);
  }

  /** A run of a shell script, as a process of its own. */
  static CommandResult inShell(Path folder, Map<String, String> environment, String script)
      throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("script.sh"), script);
    Path err = folder.resolve("script.err");
    ProcessBuilder builder =
        new ProcessBuilder("sh", file.toString())
            .directory(folder.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new CommandResult(process.waitFor(), out, Files.readString(err));
  }

  CommandResult expect(int expected) {
    assertThat(status).as("status of a run that printed:%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  /** The one line of a run that was refused as bad input. */
  String refusal() {
    expect(2);
    assertThat(out).isEmpty();
    assertThat(err).startsWith("evenkeel: ").hasLineCount(1).doesNotContain("Exception");
    return err;
  }

  JsonNode json() {
    assertThat(out).as(err).isNotEmpty();
    try {
      return new ObjectMapper().readTree(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
