package io.evenkeel.cli.demo;

import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.local.LocalKafka;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Replays real flights under each kind of placement, and draws how full the partitions get. */
public final class Demo {
  private Demo() {}

  /**
   * Runs the demo, and deletes all that it created, also if it fails or the JVM is told to exit.
   *
   * @param cluster client and registry settings; if there are none, a broker is started here
   * @param registryUrl likewise, if it is null
   * @throws org.apache.kafka.common.KafkaException if the cluster or the registry fails it
   */
  public static void run(
      Map<String, Object> cluster,
      @Nullable String registryUrl,
      PrintWriter out,
      Terminal terminal) {
    Screen screen = new Screen(out, terminal);
    try (Cancellation cancellation = new Cancellation()) {
      try (DemoRegistry registry = new DemoRegistry(cluster, registryUrl, screen);
          LocalKafka local = cluster.isEmpty() ? startBroker(screen) : null;
          DemoCluster corner =
              new DemoCluster(local == null ? cluster : local.clientConfig(), cancellation)) {
        new Tour(corner, registry, screen).run();
      } catch (CancellationException e) {
        screen.say(
            e.getSuppressed().length == 0
                ? "Stopped, and cleaned up."
                : "Stopped, but could not clean up: " + e.getSuppressed()[0].getMessage());
      }
    }
  }

  private static LocalKafka startBroker(Screen screen) {
    screen.say("Starting a Kafka broker in this process, on loopback.");
    return LocalKafka.start();
  }
}
