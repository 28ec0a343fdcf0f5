package io.evenkeel.benchmarks.routing;

import io.evenkeel.benchmarks.Setups;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.sample.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;

/** Evenkeel's plug-in, as loops over all routed keys. */
final class Ours implements AutoCloseable {
  static final String TOPIC = "routed";

  private final List<Partitioner> opened = new ArrayList<>();

  static Plan rangePlan(Keys keys, int partitions) {
    return Setups.plan(Strategy.range(partitions).withKey(keys.spec), keys.sampled);
  }

  /** {@code Partitioner.partition}, which also finds the topic's plan and counts the record. */
  IntSupplier plugIn(Plan plan, Keys keys, Object[] objects) throws IOException {
    Path file = Files.writeString(Files.createTempFile("plan", ".json"), plan.toJson());
    Map<String, Object> config = new HashMap<>();
    config.put("evenkeel.plan.file", file.toString());
    config.put("key.serializer", keys.serializer);
    config.put("client.id", "routing-" + opened.size());
    Partitioner partitioner = new PlanPartitioner();
    opened.add(partitioner);
    partitioner.configure(config);
    Files.delete(file);
    Cluster cluster = cluster(plan.partitions());

    byte[][] bytes = keys.bytes;
    return () -> {
      int sum = 0;
      for (int i = 0; i < objects.length; i++) {
        sum += partitioner.partition(TOPIC, objects[i], bytes[i], null, null, cluster);
      }
      return sum;
    };
  }

  @Override
  public void close() {
    opened.forEach(Partitioner::close);
  }

  private static Cluster cluster(int partitions) {
    Node[] node = {new Node(1, "127.0.0.1", 9092)};
    List<PartitionInfo> infos =
        IntStream.range(0, partitions)
            .mapToObj(partition -> new PartitionInfo(TOPIC, partition, node[0], node, node))
            .toList();
    return new Cluster("routing", List.of(node), infos, Set.of(), Set.of());
  }
}
