package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Files that the user names, with failures in the user's terms. */
final class UserFiles {
  private UserFiles() {}

  /** Whether the path stands for standard input or output. */
  static boolean isStandard(Path path) {
    return path.toString().equals("-");
  }

  static InputStream open(Path path) {
    if (Files.isDirectory(path)) {
      throw new BadInputException("Cannot read " + path + ": it is a folder.");
    }
    try {
      return Files.newInputStream(path);
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  static Plan readPlan(Path path) {
    try {
      return Plan.read(path);
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  /** Finds out before a long read that its result could not be kept, or would replace its input. */
  static void requireWritable(Path path, @Nullable Path input) {
    Path folder = path.toAbsolutePath().getParent();
    if (Files.isDirectory(path)) {
      throw new BadInputException("Cannot write " + path + ": it is a folder.");
    }
    if (folder != null && !Files.isDirectory(folder)) {
      throw new BadInputException("Cannot write " + path + ": its folder does not exist.");
    }
    try {
      if (input != null
          && Files.exists(path)
          && Files.exists(input)
          && Files.isSameFile(path, input)) {
        throw new BadInputException("Will not write " + path + ": it is the input.");
      }
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  /**
   * Replaces a file all at once, so that a failure leaves the old one. A pipe or device is written
   * to.
   */
  static void write(Path path, String content) {
    try {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        Files.writeString(path, content);
      } else {
        replace(Files.exists(path) ? path.toRealPath() : path.toAbsolutePath(), content);
      }
    } catch (IOException e) {
      throw new IllegalStateException("Cannot write " + path + ": " + reason(e) + ".", e);
    }
  }

  private static void replace(Path file, String content) throws IOException {
    Path draft = file.resolveSibling(".evenkeel-" + UUID.randomUUID());
    try {
      if (Files.exists(file)) {
        if (!Files.isWritable(file)) {
          throw new AccessDeniedException(file.toString());
        }
        Files.copy(file, draft, StandardCopyOption.COPY_ATTRIBUTES);
      }
      Files.writeString(
          draft,
          content,
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  static IllegalArgumentException unreadable(Path path, IOException e) {
    return new BadInputException("Cannot read " + path + ": " + reason(e) + ".", e);
  }

  private static @Nullable String reason(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "there is no such file";
    }
    return e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
  }
}
