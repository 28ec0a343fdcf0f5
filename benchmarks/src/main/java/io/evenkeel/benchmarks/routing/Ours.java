package io.evenkeel.benchmarks.routing;

import io.evenkeel.benchmarks.Setups;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.DataType;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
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

/** Evenkeel's two ways in, as loops over all routed keys. */
final class Ours implements AutoCloseable {
  static final String TOPIC = "routed";

  private final List<Partitioner> opened = new ArrayList<>();

  static Plan rangePlan(Keys keys, int partitions) {
    return Setups.plan(Strategy.range(partitions).withKey(keys.spec), keys.sampled);
  }

  static IntSupplier router(Router router, Object[] keys, byte[][] bytes) {
    return () -> {
      int sum = 0;
      for (int i = 0; i < keys.length; i++) {
        sum += router.partition(TOPIC, keys[i], bytes[i], null, null);
      }
      return sum;
    };
  }

  /** The same work as the peer's loop: no key is read, and no plan consulted. */
  static IntSupplier sqlHash(Keys keys, int partitions) {
    if (keys.objects[0] instanceof Long) {
      return () -> {
        int sum = 0;
        for (Object key : keys.objects) {
          sum += Hashes.floorMod(Hashes.of(KeyHash.SQL, ((Long) key).longValue()), partitions);
        }
        return sum;
      };
    }
    return () -> {
      int sum = 0;
      for (byte[] key : keys.bytes) {
        sum += Hashes.floorMod(Hashes.of(KeyHash.SQL, DataType.STRING, key, null), partitions);
      }
      return sum;
    };
  }

  /** {@code Partitioner.partition}, which also finds the topic's plan and counts the record. */
  IntSupplier plugIn(Plan plan, Keys keys) throws IOException {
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
    Object[] objects = keys.objects;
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
