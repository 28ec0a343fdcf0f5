package io.evenkeel.cli;

import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Progress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** One line of a terminal that is redrawn while reading goes on, and wiped at the end. */
final class ProgressBar implements Progress, AutoCloseable {
  private static final long REDRAW_NANOS = Duration.ofMillis(200).toNanos();
  private static final int WIDTH = 30;

  private final PrintWriter terminal;
  private final LongSupplier nanoClock;
  private long drawnAt;
  private int drawnLength;

  ProgressBar(PrintWriter terminal, LongSupplier nanoClock) {
    this.terminal = terminal;
    this.nanoClock = nanoClock;
    this.drawnAt = nanoClock.getAsLong();
  }

  @Override
  public void reached(long records, double fraction) {
    long now = nanoClock.getAsLong();
    if (now - drawnAt < REDRAW_NANOS) {
      return;
    }
    drawnAt = now;
    String line = Text.count(records, "record");
    if (!Double.isNaN(fraction)) {
      int percent = (int) Math.min(100, 100 * fraction);
      int done = percent * WIDTH / 100;
      line = "█".repeat(done) + "░".repeat(WIDTH - done) + " " + percent + "%  " + line;
    }
    drawnLength = line.length();
    terminal.append('\r').append(line).flush();
  }

  @Override
  public void close() {
    wipe();
  }

  /** Makes room for a message. */
  void wipe() {
    if (drawnLength > 0) {
      terminal.append('\r').append(" ".repeat(drawnLength)).append('\r').flush();
      drawnLength = 0;
    }
  }
}
