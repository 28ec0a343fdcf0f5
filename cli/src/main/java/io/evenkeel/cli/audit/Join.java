package io.evenkeel.cli.audit;

import io.evenkeel.cli.audit.KeyCensus.Sighting;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.topic.internals.writers.CandidateRules;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether two topics can be joined partition by partition. Kafka Streams compares only their
 * partition counts, and then misses in silence.
 *
 * @param shared how many of the keys that were followed are in both
 * @param apart how many of those are not on one and the same partition in both
 */
record Join(Audit left, Audit right, int shared, int apart) {
  static Join of(Audit left, Audit right) {
    int shared = 0;
    int apart = 0;
    for (Map.Entry<ByteBuffer, List<Sighting>> key : left.keys.entrySet()) {
      List<Sighting> there = right.keys.get(key.getKey());
      if (there != null) {
        List<Integer> partitions = Audit.partitionsOf(key.getValue());
        shared++;
        apart += partitions.size() == 1 && partitions.equals(Audit.partitionsOf(there)) ? 0 : 1;
      }
    }
    return new Join(left, right, shared, apart);
  }

  /** Whether they can be joined; null if the records do not tell. */
  @Nullable Boolean isPossible() {
    if (!obstacles().isEmpty()) {
      return false;
    }
    boolean isShown =
        left.scan.partitions == 1
            || haveOneRule()
            || CandidateRules.isBeyondChance(shared, shared, left.scan.partitions, 0);
    return (shared > 0 && isShown) ? Boolean.TRUE : null;
  }

  /** Why the records do not tell. */
  String doubt() {
    if (left.scan.records == 0 || right.scan.records == 0) {
      return "%s has no records with a key, so nothing shows how it is placed."
          .formatted(left.scan.records == 0 ? left.scan.topic : right.scan.topic);
    }
    return shared == 0
        ? "No key that was followed is in both, so nothing shows that equal ids have equal bytes. Compare how their keys are written."
        : "Only %s in both, and may agree by chance."
            .formatted(shared == 1 ? "1 key is" : shared + " keys are");
  }

  /** What is shown to stand in the way. */
  List<Finding> obstacles() {
    List<Finding> obstacles = new ArrayList<>();
    AuditScan one = left.scan;
    AuditScan other = right.scan;
    if (one.partitions != other.partitions) {
      obstacles.add(
          new Finding(
              "partition-counts-differ",
              "%s has %s and %s has %d. Repartition one of them."
                  .formatted(
                      one.topic,
                      Text.count(one.partitions, "partition"),
                      other.topic,
                      other.partitions)));
    } else if (isKnown(left) && isKnown(right) && !haveOneRule()) {
      obstacles.add(
          new Finding(
              "rules-differ",
              "No one rule placed all of both topics. Repartition before the join, or give all"
                  + " writers one partitioner."));
    }
    if (apart > 0) {
      obstacles.add(
          new Finding(
              "keys-apart",
              "%s of the %s found in both are not on the same single partition (%s)."
                  .formatted(
                      Text.count(apart),
                      Text.count(shared, "key"),
                      Text.percent((double) apart / shared))));
    }
    if (one.records > 0 && other.records > 0) {
      compareEncodings(one.keys, other.keys, obstacles);
    }
    return obstacles;
  }

  private static boolean isKnown(Audit audit) {
    return !audit.attribution.shares().isEmpty();
  }

  private boolean haveOneRule() {
    return isKnown(left)
        && isKnown(right)
        && left.scan.unrefuted.stream()
            .filter(writer -> writer.plan() == null || writer.plan().keepsKeysWhole())
            .anyMatch(writer -> right.scan.unrefuted.stream().anyMatch(writer::placesLike));
  }

  private void compareEncodings(KeyCensus one, KeyCensus other, List<Finding> obstacles) {
    String topic = left.scan.topic;
    String otherTopic = right.scan.topic;
    if (shared == 0 && !one.encoding().equals(other.encoding())) {
      obstacles.add(
          new Finding(
              "encodings-differ",
              "The keys of %s are %s and those of %s are %s, so none are equal. Use one serializer."
                  .formatted(topic, one.encoding(), otherTopic, other.encoding())));
    } else if ((shared == 0 || apart > 0) && !one.schemaIds().equals(other.schemaIds())) {
      obstacles.add(
          new Finding(
              "schema-ids-differ",
              "The keys of %s carry schema ids %s and those of %s %s, and the id is hashed too."
                  .formatted(topic, one.schemaIds(), otherTopic, other.schemaIds())));
    }
  }
}
