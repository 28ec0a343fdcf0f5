package io.evenkeel.benchmarks.cli;

import io.evenkeel.cli.Evenkeel;
import io.evenkeel.cli.terminal.Text;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** Times jobs that take seconds. */
final class Timing {
  private Timing() {}

  /** Each job's median seconds. The jobs take turns, and the first turns only warm up. */
  static double[] medians(int warmUps, int rounds, Runnable... jobs) {
    double[][] seconds = new double[jobs.length][rounds];
    for (int round = 0; round < warmUps; round++) {
      Arrays.stream(jobs).forEach(Runnable::run);
    }
    for (int round = 0; round < rounds; round++) {
      for (int job = 0; job < jobs.length; job++) {
        seconds[job][round] = seconds(jobs[job]);
      }
    }
    return Arrays.stream(seconds)
        .mapToDouble(all -> Arrays.stream(all).sorted().toArray()[rounds / 2])
        .toArray();
  }

  static double seconds(Runnable job) {
    long start = System.nanoTime();
    job.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Runs a command in this JVM, and checks that it reports this many records. */
  static void evenkeel(long records, String... args) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int status = Evenkeel.run(InputStream.nullInputStream(), writer, writer, args);
    if (status != 0 || !output.toString().contains(Text.count(records, "record"))) {
      throw new IllegalStateException(output.toString());
    }
  }
}
