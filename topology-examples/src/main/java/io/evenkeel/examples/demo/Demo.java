package io.evenkeel.examples.demo;

import io.evenkeel.examples.terminal.Terminal;
import io.evenkeel.local.LocalKafka;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.CancellationException;

/** Replays real flights under each kind of placement, and draws how full the partitions get. */
public final class Demo {
  private Demo() {}

  /**
   * Runs the demo, and deletes all that it created, also if it fails or the JVM is told to exit.
   *
   * @throws org.apache.kafka.common.KafkaException if the cluster or the registry fails it
   */
  public static void run(DemoOptions options, PrintWriter out, Terminal terminal) {
    Screen screen = new Screen(out, terminal);
    try (Cancellation cancellation = Cancellation.onShutdown()) {
      try (Registry registry = new Registry(options, screen)) {
        if (options.cluster().isPresent()) {
          runOn(options.cluster().get(), registry, screen, cancellation);
        } else {
          screen.say("Starting a Kafka broker in this process, on loopback.");
          try (LocalKafka kafka = LocalKafka.start()) {
            runOn(kafka.clientConfig(), registry, screen, cancellation);
          }
        }
      } catch (CancellationException e) {
        screen.say(
            e.getSuppressed().length == 0
                ? "Stopped, and cleaned up."
                : "Stopped, but could not clean up: " + e.getSuppressed()[0].getMessage());
      }
    }
  }

  private static void runOn(
      Map<String, Object> cluster, Registry registry, Screen screen, Cancellation cancellation) {
    try (Stage stage = new Stage(cluster, cancellation)) {
      stage.connect();
      new Tour(stage, registry, screen).run();
    }
  }
}
