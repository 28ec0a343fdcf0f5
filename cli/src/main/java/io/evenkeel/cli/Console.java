package io.evenkeel.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;

/**
 * A command's streams: results go to {@code out}, and everything else to {@code err}.
 *
 * @param terminal the style of {@code out}
 * @param showsProgress whether {@code err} is a terminal
 */
record Console(
    InputStream in, PrintWriter out, PrintWriter err, Terminal terminal, boolean showsProgress) {

  /** Prints lines in which users' text is already safe. */
  void print(List<String> lines) {
    lines.forEach(out::println);
  }

  /** Prints a result that may quote users' text. */
  void say(String result) {
    out.println(Text.safe(result));
  }

  /** Tells the user something that is not the result. */
  void note(String message) {
    out.flush();
    err.println("evenkeel: " + Text.safe(message));
    err.flush();
  }

  /** Prints JSON in ASCII, so that no key in it can command a terminal. */
  void printJson(Json.Members object) {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    Separators separators =
        Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER);
    try (JsonGenerator json = factory.createGenerator(out)) {
      json.setPrettyPrinter(
          new DefaultPrettyPrinter(separators).withObjectIndenter(new DefaultIndenter("  ", "\n")));
      Json.write(json, object);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.println();
  }

  /** A bar that is drawn only on a terminal. */
  ProgressBar progressBar() {
    return new ProgressBar(
        showsProgress ? err : new PrintWriter(Writer.nullWriter()), System::nanoTime);
  }
}
