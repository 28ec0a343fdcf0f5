package io.evenkeel.streams.internals;

import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/** The application's processing guarantee. */
public final class Guarantee {
  private Guarantee() {}

  /** Whether a task's stores, output and offsets are committed in one transaction. */
  public static boolean isExactlyOnce(Map<String, Object> config) {
    return String.valueOf(config.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG))
        .strip()
        .startsWith("exactly_once");
  }
}
