package io.evenkeel.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;

/**
 * A Kafka cluster on loopback, with its data in a temporary folder that {@link #close} deletes.
 *
 * <p>Brokers are numbered from 1. A single broker is its own controller. Several have a controller
 * apart, so that any of them can be stopped. Clients connect to the listener {@code CLIENT}; nodes
 * talk over {@code INTERNAL} and {@code CONTROLLER}. As by Kafka's default, a topic is created on
 * first use, with one partition.
 */
public final class LocalKafka implements AutoCloseable {
  /** Below the ephemeral range, so that no client takes the port of a broker that is stopped. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 30_000));

  private final Path folder;
  private final Map<String, Object> clientSettings = new HashMap<>();

  /** In the order in which they start: any separate controller, then the brokers. */
  private final List<Node> nodes = new ArrayList<>();

  private final List<String> addresses = new ArrayList<>();

  private LocalKafka(int brokers, Map<String, String> overrides) throws IOException {
    folder = Files.createTempDirectory("evenkeel-kafka-");
    String clusterId = Uuid.randomUuid().toString();
    String controller = freeAddress();
    int controllerId = brokers == 1 ? 1 : 0;
    for (int id = controllerId; id <= brokers; id++) {
      Map<String, String> settings = usualSettings(brokers);
      settings.put("node.id", String.valueOf(id));
      settings.put("log.dirs", folder.resolve("node-" + id).toString());
      settings.put("controller.quorum.voters", controllerId + "@" + controller);
      if (id == controllerId) {
        settings.put("process.roles", "controller");
        settings.put("listeners", "CONTROLLER://" + controller);
      }
      if (id > 0) {
        addresses.add(freeAddress());
        String listeners = "CLIENT://" + addresses.get(id - 1) + ",INTERNAL://" + freeAddress();
        settings.merge("process.roles", "broker", (others, role) -> role + "," + others);
        settings.merge("listeners", listeners, (others, own) -> own + "," + others);
        settings.put("advertised.listeners", listeners);
      }
      settings.putAll(overrides);
      nodes.add(new Node(clusterId, settings));
    }
  }

  /** Starts one broker and returns once it takes requests. */
  public static LocalKafka start() {
    return start(Map.of());
  }

  /** Starts one broker with these broker settings in place of the usual ones. */
  public static LocalKafka start(Map<String, String> overrides) {
    return start(1, overrides, Map.of());
  }

  /** Starts three brokers, with these broker settings in place of the usual ones. */
  public static LocalKafka startThreeBrokers(Map<String, String> overrides) {
    return start(3, overrides, Map.of());
  }

  static LocalKafka start(int brokers, Map<String, String> overrides, Map<String, String> clients) {
    LocalKafka kafka;
    try {
      kafka = new LocalKafka(brokers, overrides);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      kafka.clientSettings.put("bootstrap.servers", kafka.bootstrapServers());
      kafka.clientSettings.putAll(clients);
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
    return String.join(",", addresses);
  }

  /** A new map of client settings that reach this cluster, for the caller to add to. */
  public Map<String, Object> clientConfig() {
    return new HashMap<>(clientSettings);
  }

  /** Stops every node and keeps its data. */
  public void stop() {
    for (int i = nodes.size() - 1; i >= 0; i--) {
      nodes.get(i).stop();
    }
  }

  /** Stops a broker with no controlled shutdown, so that it keeps its leaderships until fenced. */
  public void stop(int broker) {
    broker(broker).stop();
  }

  /** Starts every stopped node again. */
  public void resume() {
    nodes.forEach(Node::start);
  }

  /** Starts one stopped broker again. */
  public void resume(int broker) {
    broker(broker).start();
  }

  @Override
  public void close() {
    stop();
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int brokers() {
    return addresses.size();
  }

  private Node broker(int id) {
    return nodes.subList(nodes.size() - brokers(), nodes.size()).get(id - 1);
  }

  private static Map<String, String> usualSettings(int brokers) {
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "listener.security.protocol.map",
        "CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("inter.broker.listener.name", "INTERNAL");
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("offsets.topic.replication.factor", String.valueOf(brokers));
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", String.valueOf(brokers));
    settings.put("transaction.state.log.min.isr", String.valueOf(brokers / 2 + 1));
    settings.put("transaction.state.log.num.partitions", "1");
    // Long enough for an application's threads to join in one rebalance.
    settings.put("group.initial.rebalance.delay.ms", "600");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(4 << 20));
    settings.put("log.cleaner.backoff.ms", "500");
    settings.put("log.index.size.max.bytes", String.valueOf(1 << 20));
    settings.put("controlled.shutdown.enable", "false");
    if (brokers > 1) {
      settings.put("broker.heartbeat.interval.ms", "300");
      settings.put("broker.session.timeout.ms", "3000");
    }
    return settings;
  }

  private static String freeAddress() throws IOException {
    for (int triesLeft = 100; ; triesLeft--) {
      try (ServerSocket socket =
          new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return "127.0.0.1:" + socket.getLocalPort();
      } catch (IOException taken) {
        if (triesLeft == 0) {
          throw taken;
        }
      }
    }
  }

  private static final class Shared {
    static final LocalKafka BROKER = start();

    static {
      Runtime.getRuntime().addShutdownHook(new Thread(BROKER::close, "local-kafka-shutdown"));
    }
  }
}
