package io.evenkeel.examples.demo;

import java.util.Map;
import java.util.Optional;

/**
 * Where the demo runs. What is left out is started in this process.
 *
 * @param cluster {@code bootstrap.servers} and any other client or registry settings
 */
public record DemoOptions(
    Optional<Map<String, Object>> cluster, Optional<String> schemaRegistryUrl) {

  /** Leaves out the settings and the URL, which may hold passwords. */
  @Override
  public String toString() {
    return "DemoOptions[" + (cluster.isPresent() ? "a given cluster" : "in process") + "]";
  }
}
