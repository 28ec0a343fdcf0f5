package io.evenkeel.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.benchmarks.cli.CsvPlanning;
import io.evenkeel.benchmarks.cli.PlanHistorySuite;
import io.evenkeel.benchmarks.cli.TopicReading;
import io.evenkeel.benchmarks.operators.BalanceSuites;
import io.evenkeel.benchmarks.operators.LiveDelaySuite;
import io.evenkeel.benchmarks.operators.RepartitionSuite;
import io.evenkeel.benchmarks.operators.ReplaySuite;
import io.evenkeel.benchmarks.operators.SkewJoinSuite;
import io.evenkeel.benchmarks.operators.StateMoveSuite;
import io.evenkeel.benchmarks.operators.SumSuites;
import io.evenkeel.benchmarks.operators.UnorderedJoinSuite;
import io.evenkeel.benchmarks.operators.WideSortSuite;
import io.evenkeel.benchmarks.ordering.ConsumerThroughput;
import io.evenkeel.benchmarks.ordering.MovedBacklog;
import io.evenkeel.benchmarks.producer.HotKeyDrain;
import io.evenkeel.benchmarks.producer.PlanTakeUp;
import io.evenkeel.benchmarks.producer.ProducerThroughput;
import io.evenkeel.benchmarks.routing.AvroRouting;
import io.evenkeel.benchmarks.routing.ProtobufRouting;
import io.evenkeel.benchmarks.routing.Routing;
import io.evenkeel.benchmarks.sampling.FollowRecovery;
import io.evenkeel.benchmarks.sampling.SamplingOverhead;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs the named suite; with no name, lists the suites. */
public final class Benchmarks {
  private Benchmarks() {}

  private static Map<String, Supplier<Suite>> suites() {
    Map<String, Supplier<Suite>> suites = new LinkedHashMap<>();
    // The suites run in this order.
    for (String kind : List.of("longs", "words", "airports", "uuids", "urls")) {
      suites.put("routing/" + kind, () -> report -> Routing.scalars(report, kind));
    }
    suites.put("routing/java-records", () -> Routing::javaRecords);
    suites.put("routing/avro-records", () -> Routing::avroRecords);
    suites.put("csv", CsvPlanning::new);
    suites.put("reading", TopicReading::new);
    suites.put("avro", AvroRouting::new);
    suites.put("protobuf", ProtobufRouting::new);

    suites.put("producer", ProducerThroughput::new);
    suites.put("planned-producer", () -> ProducerThroughput::planned);
    suites.put("ordered-consumer", ConsumerThroughput::new);
    suites.put("moved-backlog", MovedBacklog::new);
    suites.put("drain", HotKeyDrain::new);
    suites.put("take-up", PlanTakeUp::new);
    suites.put("skewed-sum", () -> SumSuites::skewed);
    suites.put("uniform-sum", () -> SumSuites::uniform);
    suites.put("skew-join", SkewJoinSuite::new);
    suites.put("unordered-join", UnorderedJoinSuite::new);
    suites.put("balance/steady", () -> BalanceSuites::steady);
    suites.put("balance/collided", () -> BalanceSuites::collided);
    suites.put("balance/recovery", () -> BalanceSuites::recovery);
    suites.put("balance/state", StateMoveSuite::new);
    suites.put("repartition", RepartitionSuite::new);
    suites.put("replay", ReplaySuite::new);
    suites.put("live-delay", LiveDelaySuite::new);
    suites.put("wide-sort", WideSortSuite::new);
    suites.put("sampling", SamplingOverhead::new);
    suites.put("follow", () -> new FollowRecovery(10_000, 2, 10));
    suites.put("follow-thin", () -> new FollowRecovery(300, 24, 60));
    suites.put("plan-history", PlanHistorySuite::new);
    return suites;
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      suites().keySet().forEach(System.out::println);
      return;
    }
    Supplier<Suite> suite = suites().get(args[0]);
    if (suite == null) {
      System.err.println("There is no suite " + args[0] + "; choose from " + suites().keySet());
      System.exit(2);
      return;
    }
    suite.get().run(new Report(new PrintStream(System.out, true, UTF_8), args[0]));
    // Spark and the broker leave threads behind.
    System.exit(0);
  }
}
