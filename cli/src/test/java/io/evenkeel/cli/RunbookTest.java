package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the commands of docs/runbook.md in order, on a topic that is being written. */
@Tag("broker")
class RunbookTest {
  private static final Pattern COMMAND = Pattern.compile("(?m)^\\./evenkeel (.*)$");

  @Test
  void fromTheAlertToTheUndo() throws IOException {
    Tenants orders = Tenants.governed().surge();
    Iterator<String> commands =
        COMMAND
            .matcher(Files.readString(Path.of("../docs/runbook.md")))
            .results()
            .map(command -> command.group(1).replace("orders", orders.toString()))
            .iterator();
    Plan before = orders.active();
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              try (Producer<byte[], byte[]> producer = Traffic.producer(orders.following())) {
                while (writing.get()) {
                  var unused = producer.send(orders.record(null, null, "acme"));
                  // The rate of the traffic.
                  LockSupport.parkNanos(300_000);
                }
              }
            },
            work -> new Thread(work).start());
    try {
      String report = CommandResult.onBroker(commands.next()).expect(0).out();
      assertThat(report)
          .contains("A hot key", "“acme”", "before that it was 1.", "moves no other key");

      String cure = commands.next();
      String printed =
          report.substring(report.indexOf("Next: evenkeel ") + "Next: evenkeel ".length()).strip();
      assertThat(printed.replaceAll(" --bootstrap-server \\S+", "")).isEqualTo(cure);
      assertThat(CommandResult.of(printed).expect(0).out())
          .contains("Version 2", "To undo: ")
          .containsPattern("Confirmed: .* skew of 1\\.[01]");
      assertThat(Tenants.moved(before, orders.active())).isZero();

      assertThat(CommandResult.onBroker(commands.next()).expect(0).out())
          .contains("The partitions are even", "Version 2", "lie where it puts them")
          .doesNotContain("not needed", "Next:");

      CommandResult.onBroker(commands.next()).expect(0);
      assertThat(orders.active()).isEqualTo(before);
      assertThat(commands).isExhausted();
    } finally {
      writing.set(false);
      writer.join();
    }
  }
}
