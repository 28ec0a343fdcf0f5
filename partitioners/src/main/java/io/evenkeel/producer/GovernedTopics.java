package io.evenkeel.producer;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which topics a partitioner places by its own rule. */
final class GovernedTopics {
  /** Streams names the partition when it writes a changelog, so those never come here. */
  private static final Pattern STREAMS_INTERNAL =
      Pattern.compile(".+-(repartition|(?i:subscription-(registration|response))(-[0-9]+)?-topic)");

  private final @Nullable Set<String> named;
  private final boolean inStreams;

  GovernedTopics(PartitionerConfig config) {
    this.named = config.topics().orElse(null);
    this.inStreams = config.clientId().contains("-StreamThread-");
  }

  /** The topics named in the settings; none if all are governed. */
  Set<String> named() {
    return Optional.ofNullable(named).orElse(Set.of());
  }

  /** Outside Streams, a topic that only looks internal is governed once it is named. */
  boolean includes(String topic) {
    boolean internal = STREAMS_INTERNAL.matcher(topic).matches();
    return named == null ? !internal : named.contains(topic) && !(internal && inStreams);
  }
}
