package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher in a checkout of its own, whose Maven builds a command that echoes. */
class LauncherTest {
  private static final String MAVEN =
      """
      #!/bin/sh
      echo built >>builds
      echo noise
      cat >/dev/null
      [ ! -f broken ] || exit 1
      mkdir -p cli/target/dist/evenkeel/bin
      echo 'printf "%s|" "$@" "$(basename "$PWD")"; cat' >cli/target/dist/evenkeel/bin/evenkeel
      """;

  @TempDir Path folder;
  private Path checkout;
  private Path source;

  @BeforeEach
  void checkOut() throws IOException {
    checkout = folder.resolve("a checkout");
    for (String module : List.of("local-kafka", "partitioners", "topology-examples", "cli")) {
      Files.createDirectories(checkout.resolve(module + "/src/main"));
      Files.createFile(checkout.resolve(module + "/pom.xml"));
    }
    Files.createDirectories(checkout.resolve("cli/src/dist"));
    Files.createFile(checkout.resolve("pom.xml"));
    source = Files.createFile(checkout.resolve("partitioners/src/main/Plan.java"));
    Files.copy(
        Path.of("../evenkeel"), checkout.resolve("evenkeel"), StandardCopyOption.COPY_ATTRIBUTES);
    Path bin = Files.createDirectories(folder.resolve("bin"));
    Files.createSymbolicLink(bin.resolve("evenkeel"), Path.of("../a checkout/evenkeel"));
    assertThat(Files.writeString(bin.resolve("mvn"), MAVEN).toFile().setExecutable(true)).isTrue();
  }

  @Test
  void buildsOnFirstUseAndAfterAChangeAndLeavesTheStreamsToTheCommand() throws Exception {
    assertThat(launch().expect(0).out()).isEqualTo("a b|*|bin|input\n");
    assertThat(launch().expect(0).err()).isEmpty();
    assertThat(checkout.resolve("builds")).hasContent("built");

    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));
    assertThat(launch().expect(0).err()).contains("Building").doesNotContain("noise");
    assertThat(checkout.resolve("builds")).hasContent("built\nbuilt");
  }

  @Test
  void showsWhyABuildFailedAndTriesAgainNextTime() throws Exception {
    Files.createFile(checkout.resolve("broken"));
    CommandResult failed = launch().expect(1);
    assertThat(failed.out()).isEmpty();
    assertThat(failed.err()).contains("noise", "The build failed");
    Files.delete(checkout.resolve("broken"));
    launch().expect(0);
  }

  private CommandResult launch() throws Exception {
    Path bin = folder.resolve("bin");
    return CommandResult.inShell(
        bin, Map.of("PATH", bin + ":" + System.getenv("PATH")), "echo input | evenkeel 'a b' '*'");
  }
}
