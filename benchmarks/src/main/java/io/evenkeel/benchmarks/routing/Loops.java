package io.evenkeel.benchmarks.routing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Times loops over {@link Keys#ROUTED} keys with JMH. They run in this JVM, and all run before any
 * is timed, so that none gains from being the first that the compiler sees.
 */
@State(Scope.Thread)
public class Loops {
  private static final List<IntSupplier> ALL = new ArrayList<>();
  private static final int MIXED_ROUNDS = 8;

  /** Takes results that nothing needs, so that they are still worked out. */
  static int sink;

  @Param("0")
  public int index;

  @Benchmark
  public int loop() {
    return ALL.get(index).getAsInt();
  }

  /** Each loop's median time per key, in nanoseconds. */
  static double[] time(List<IntSupplier> loops) throws RunnerException {
    ALL.clear();
    ALL.addAll(loops);
    for (int round = 0; round < MIXED_ROUNDS; round++) {
      loops.forEach(loop -> sink += loop.getAsInt());
    }
    OptionsBuilder options = new OptionsBuilder();
    options
        .include(Loops.class.getName())
        .param(
            "index",
            IntStream.range(0, loops.size()).mapToObj(String::valueOf).toArray(String[]::new))
        .forks(0)
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .operationsPerInvocation(Keys.ROUTED)
        .warmupIterations(2)
        .warmupTime(TimeValue.milliseconds(100))
        .measurementIterations(5)
        .measurementTime(TimeValue.milliseconds(40))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
    double[] times = new double[loops.size()];
    for (RunResult result : new Runner(options.build()).run()) {
      int index = Integer.parseInt(result.getParams().getParam("index"));
      times[index] = result.getPrimaryResult().getStatistics().getPercentile(50);
    }
    return times;
  }
}
