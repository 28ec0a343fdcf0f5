package io.evenkeel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.local.LocalKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The demo's ways of ending. The command line's tests run it whole. */
@Tag("broker")
@ResourceLock("the demo's topics")
class DemoTest {
  /** The demo as a process, against the cluster that its argument names. */
  static final class Main {
    private Main() {}

    public static void main(String[] args) {
      Demo.run(
          Map.of("bootstrap.servers", args[0]),
          null,
          new PrintWriter(System.out, true, UTF_8),
          Terminal.PLAIN);
    }
  }

  @Test
  void cleansUpWhenToldToExitWhileStreamsRuns(@TempDir Path folder) throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Path out = folder.resolve("out");
    Process demo =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                kafka.bootstrapServers())
            .redirectErrorStream(true)
            .redirectOutput(out.toFile())
            .start();
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      await()
          .atMost(Duration.ofMinutes(2))
          .failFast(() -> !demo.isAlive())
          .until(() -> admin.listTopics().names().get().toString().contains("-sampler-origins"));
      demo.destroy();
      demo.waitFor();

      assertThat(Files.readString(out)).endsWith("Stopped, and cleaned up.\n");
      await()
          .untilAsserted(
              () ->
                  assertThat(admin.listTopics().names().get())
                      .noneMatch(topic -> topic.startsWith("evenkeel-demo")));
      assertThat(admin.listGroups().all().get())
          .noneMatch(group -> group.groupId().startsWith("evenkeel-demo"));
      assertThat(temporary).isEmptyDirectory();
    } finally {
      demo.destroyForcibly();
    }
  }

  @Test
  void deletesItsSubjectsFromAUsersRegistryOrNamesThem() throws IOException {
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
            exchange.sendResponseHeaders(
                exchange.getRequestURI().getPath().contains("kept") ? 403 : 200, -1);
          }
        });
    server.start();
    StringWriter out = new StringWriter();
    String url = "http://localhost:" + server.getAddress().getPort() + "/api/";
    try (DemoRegistry registry =
        new DemoRegistry(Map.of(), url, new Screen(new PrintWriter(out), Terminal.PLAIN))) {
      registry.expectKeysOf("gone");
      registry.expectKeysOf("kept");
    } finally {
      server.stop(0);
    }

    assertThat(requests)
        .containsExactly(
            "DELETE /api/subjects/gone-key",
            "DELETE /api/subjects/gone-key?permanent=true",
            "DELETE /api/subjects/kept-key");
    assertThat(out.toString()).contains("kept-key").doesNotContain("gone");
  }
}
