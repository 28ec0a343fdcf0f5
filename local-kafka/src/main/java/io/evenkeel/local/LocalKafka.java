package io.evenkeel.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/**
 * One node, broker and controller, on loopback, with its data in a temporary folder that {@link
 * #close} deletes.
 *
 * <p>Clients connect to the listener {@code CLIENT}; the node talks to itself over {@code INTERNAL}
 * and {@code CONTROLLER}. Topics are not created by use, so a misspelt name fails.
 */
public final class LocalKafka implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final Path folder;
  private final String bootstrapServers;
  private final Properties settings = new Properties();
  private final Map<String, Object> clientSettings = new HashMap<>();
  private @Nullable KafkaRaftServer server;

  private LocalKafka(Path folder, int clientPort, int internalPort, int controllerPort) {
    this.folder = folder;
    this.bootstrapServers = HOST + ":" + clientPort;
    clientSettings.put("bootstrap.servers", bootstrapServers);
    String advertised = "CLIENT://" + bootstrapServers + ",INTERNAL://" + HOST + ":" + internalPort;
    settings.put("node.id", "1");
    settings.put("process.roles", "broker,controller");
    settings.put("log.dirs", folder.toString());
    settings.put("listeners", advertised + ",CONTROLLER://" + HOST + ":" + controllerPort);
    settings.put("advertised.listeners", advertised);
    settings.put(
        "listener.security.protocol.map",
        "CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "INTERNAL");
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + HOST + ":" + controllerPort);
    settings.put("auto.create.topics.enable", "false");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    // Long enough for an application's threads to join in one rebalance.
    settings.put("group.initial.rebalance.delay.ms", "600");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(4 << 20));
    settings.put("log.cleaner.backoff.ms", "500");
    settings.put("log.index.size.max.bytes", String.valueOf(1 << 20));
    // With one node there is nobody to hand leadership to.
    settings.put("controlled.shutdown.enable", "false");
  }

  /** Starts a broker and returns once it takes requests. */
  public static LocalKafka start() {
    return start(Map.of());
  }

  /** Starts a broker with these broker settings in place of the usual ones. */
  public static LocalKafka start(Map<String, String> overrides) {
    return start(overrides, Map.of());
  }

  /** Starts a broker whose clients need more settings than its address. */
  static LocalKafka start(Map<String, String> overrides, Map<String, String> clientSettings) {
    LocalKafka kafka = onFreePorts();
    try {
      kafka.clientSettings.putAll(clientSettings);
      kafka.settings.putAll(overrides);
      kafka.format();
      kafka.resume();
      return kafka;
    } catch (RuntimeException e) {
      kafka.close();
      throw e;
    }
  }

  /** A broker for every test of this JVM, started on first use and closed when the JVM exits. */
  public static LocalKafka shared() {
    return Shared.BROKER;
  }

  /** The value for {@code bootstrap.servers}. */
  public String bootstrapServers() {
    return bootstrapServers;
  }

  /** A new map of client settings that reach this broker, for the caller to add to. */
  public Map<String, Object> clientConfig() {
    return new HashMap<>(clientSettings);
  }

  /** Stops the broker and keeps its data. */
  public synchronized void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }

  /** Starts a stopped broker again, on the same ports and data. */
  public synchronized void resume() {
    if (server == null) {
      server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
      server.startup();
    }
  }

  @Override
  public synchronized void close() {
    stop();
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static LocalKafka onFreePorts() {
    try (ServerSocket client = anyPort();
        ServerSocket internal = anyPort();
        ServerSocket controller = anyPort()) {
      return new LocalKafka(
          Files.createTempDirectory("evenkeel-kafka-"),
          client.getLocalPort(),
          internal.getLocalPort(),
          controller.getLocalPort());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ServerSocket anyPort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private void format() {
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .setControllerListenerName("CONTROLLER")
          .addDirectory(folder.toString())
          .setMetadataLogDirectory(folder.toString())
          .run();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot prepare " + folder + " for a broker.", e);
    }
  }

  private static final class Shared {
    static final LocalKafka BROKER = start();

    static {
      Runtime.getRuntime().addShutdownHook(new Thread(BROKER::close, "local-kafka-shutdown"));
    }
  }
}
