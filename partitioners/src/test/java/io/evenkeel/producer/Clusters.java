package io.evenkeel.producer;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;

/** Metadata that one broker cannot be made to give. */
final class Clusters {
  private Clusters() {}

  static Cluster of(int partitions, Set<Integer> leaderless, String... topics) {
    Node[] nodes = {new Node(1, "broker", 9092)};
    List<PartitionInfo> infos = new ArrayList<>();
    for (String topic : topics) {
      for (int p = 0; p < partitions; p++) {
        Node leader = leaderless.contains(p) ? null : nodes[0];
        infos.add(new PartitionInfo(topic, p, leader, nodes, nodes));
      }
    }
    return new Cluster("cluster", List.of(nodes), infos, Set.of(), Set.of());
  }
}
