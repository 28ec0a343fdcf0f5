package io.evenkeel.examples;

import io.evenkeel.topic.PlanTopic;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the user says about a run.
 *
 * @param table the table topic, for examples that {@linkplain Example#readsTable() read one}
 * @param clientConfig {@code bootstrap.servers} and any other client or Streams settings
 */
public record ExampleOptions(
    String input,
    String output,
    Optional<String> table,
    String planTopic,
    Map<String, Object> clientConfig) {

  public ExampleOptions {
    if (output.equals(input) || table.equals(Optional.of(output))) {
      throw new IllegalArgumentException(
          "The example would read its own output, %s, forever; choose another --output."
              .formatted(output));
    }
    if (table.equals(Optional.of(input))) {
      throw new IllegalArgumentException(
          "--input and --table both name %s; they must be two topics.".formatted(input));
    }
    clientConfig = Map.copyOf(clientConfig);
  }

  /** Options with no table and the usual plan topic. */
  public static ExampleOptions of(String input, String output, Map<String, Object> clientConfig) {
    return new ExampleOptions(
        input, output, Optional.empty(), PlanTopic.DEFAULT_TOPIC, clientConfig);
  }

  /** A copy that names a table topic. */
  public ExampleOptions withTable(String topic) {
    return new ExampleOptions(input, output, Optional.of(topic), planTopic, clientConfig);
  }

  /** A copy that names another plan topic. */
  public ExampleOptions withPlanTopic(String topic) {
    return new ExampleOptions(input, output, table, topic, clientConfig);
  }

  Stream<String> topics() {
    return Stream.concat(Stream.of(input, output), table.stream());
  }

  /** Leaves out the settings, which may hold passwords. */
  @Override
  public String toString() {
    return "ExampleOptions" + topics().toList();
  }
}
