package io.evenkeel.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** One KRaft server in this process, which can be restarted on the same ports and data. */
final class Node {
  private final Properties settings = new Properties();
  private @Nullable KafkaRaftServer server;

  /** Formats the node's log folder, and does not start it. */
  Node(String clusterId, Map<String, String> settings) {
    this.settings.putAll(settings);
    String folder = this.settings.getProperty("log.dirs");
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(Integer.parseInt(this.settings.getProperty("node.id")))
          .setClusterId(clusterId)
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .setControllerListenerName("CONTROLLER")
          .addDirectory(folder)
          .setMetadataLogDirectory(folder)
          .run();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot prepare " + folder + " for a broker.", e);
    }
  }

  synchronized void start() {
    if (server == null) {
      server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
      server.startup();
    }
  }

  synchronized void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }
}
