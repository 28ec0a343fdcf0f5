package io.evenkeel.internals.compat;

import java.util.regex.Pattern;

/** Recognizes Kafka Streams' producers and internal topics by their names. */
public final class StreamsNames {
  private static final Pattern SHUFFLE_TOPIC =
      Pattern.compile(".+-(repartition|(?i:subscription-(registration|response))(-[0-9]+)?-topic)");

  private StreamsNames() {}

  /** Changelogs are left out: Streams names their partitions, so no partitioner sees them. */
  public static boolean isInternalTopic(String topic) {
    return SHUFFLE_TOPIC.matcher(topic).matches();
  }

  public static boolean isStreamsClient(String clientId) {
    return clientId.contains("-StreamThread-");
  }
}
