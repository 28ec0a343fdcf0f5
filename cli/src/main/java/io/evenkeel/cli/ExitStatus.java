package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns each failure into one line and a status. */
final class ExitStatus {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

  private ExitStatus() {}

  static int ofBadUsage(ParameterException e, Console console) {
    String message = Objects.requireNonNullElse(e.getMessage(), "").replaceFirst("^Error: ", "");
    List<String> similar =
        e instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
    console.note(
        message
            + (message.endsWith(".") ? "" : ".")
            + (similar.isEmpty() ? "" : " Did you mean " + similar.get(0) + "?")
            + " See '%s --help'.".formatted(e.getCommandLine().getCommandSpec().qualifiedName()));
    return BAD_INPUT;
  }

  static int of(Throwable failure, Console console) {
    Throwable cause = failure;
    // Kafka's clients say only "Failed to construct ...", and leave the reason to the cause.
    StringBuilder message = new StringBuilder(messageOf(failure));
    while (cause instanceof KafkaException
        && messageOf(cause).startsWith("Failed to ")
        && cause.getCause() != null) {
      cause = cause.getCause();
      message.append(": ").append(Objects.requireNonNullElse(cause.getMessage(), cause));
    }
    console.note(message.toString());
    // A client that cannot be constructed for an illegal argument was given a bad setting.
    boolean isBadSetting =
        failure instanceof KafkaException && cause instanceof IllegalArgumentException;
    return BadInputException.covers(cause) || isBadSetting ? BAD_INPUT : FAILED;
  }

  private static String messageOf(Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      return "Out of memory. Allow more with JAVA_OPTS, such as JAVA_OPTS=-Xmx2g.";
    }
    String message = failure.getMessage();
    boolean isOurs =
        failure instanceof Error
            || failure instanceof NullPointerException
            || failure instanceof IndexOutOfBoundsException
            || failure instanceof ClassCastException
            || (failure instanceof IllegalArgumentException && !BadInputException.covers(failure));
    return message == null || isOurs
        ? failure + ". With --verbose the stack trace is shown."
        : message;
  }
}
