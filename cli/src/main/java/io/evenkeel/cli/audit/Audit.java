package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.audit.KeyCensus.Sighting;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.KeySpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Which rules wrote one topic, and whether each key is where its next record will go. */
public final class Audit {
  final AuditScan scan;
  final Attribution attribution;
  final Map<ByteBuffer, List<Sighting>> keys;

  /** The keys found on several partitions, the heaviest first. */
  final List<List<Sighting>> splitKeys;

  final List<Finding> findings = new ArrayList<>();

  /** Judges what a scan of the topic has seen. */
  public Audit(AuditScan scan) {
    this.scan = scan;
    this.attribution = Attribution.of(scan);
    this.keys = scan.sightings();
    this.splitKeys =
        keys.values().stream()
            .filter(sightings -> sightings.size() > 1 && partitionsOf(sightings).size() > 1)
            .sorted(
                Comparator.comparingLong((List<Sighting> key) -> -recordsOf(key))
                    .thenComparing(key -> ByteBuffer.wrap(key.get(0).first.key())))
            .toList();
    if (scan.records > 0) {
      checkPlan();
      checkWriters();
      checkSchemaIds();
    }
  }

  /** The rules, of those named and the usual ones, that would put a record where it is. */
  List<String> rulesThatFit(ConsumerRecord<byte[], byte[]> record) {
    List<PlacementRule> named =
        attribution.shares().stream().map(Attribution.Share::writer).toList();
    Stream<PlacementRule> tried =
        named.stream().anyMatch(writer -> writer.explains(record))
            ? named.stream()
            : scan.candidates.usual().stream();
    return tried.filter(writer -> writer.explains(record)).map(this::nameOf).toList();
  }

  String nameOf(PlacementRule writer) {
    return writer.name(scan.partitions);
  }

  static List<Integer> partitionsOf(List<Sighting> key) {
    return key.stream().map(sighting -> sighting.first.partition()).distinct().toList();
  }

  static long recordsOf(List<Sighting> key) {
    return key.stream().mapToLong(sighting -> sighting.records).sum();
  }

  private void checkPlan() {
    PlacementRule active = scan.candidates.activePlan();
    if (active == null || scan.unrefuted.contains(active)) {
      return;
    }
    String problem = scan.candidates.activePlanProblem();
    findings.add(
        problem != null
            ? new Finding("plan-cannot-read", "The active plan cannot read every key. " + problem)
            : new Finding(
                "plan-not-followed",
                "Not every record is where the active plan puts it. Either they predate the plan,"
                    + " which --since can leave out, or a producer does not use PlanPartitioner."));
  }

  private void checkWriters() {
    List<PlacementRule> writers =
        attribution.shares().stream().map(Attribution.Share::writer).toList();
    writers.stream()
        .filter(writer -> writer.isOutgrown(scan.partitions))
        .map(PlacementRule::partitions)
        .distinct()
        .forEach(
            count ->
                findings.add(
                    new Finding(
                        "earlier-partition-count",
                        ("The topic had %s before it had %d, and the change moved keys. Their older"
                                + " records stay behind until retention removes them, and compaction"
                                + " never will. Under a plan, added partitions move nothing.")
                            .formatted(Text.count(count, "partition"), scan.partitions))));
    if (writers.stream().filter(w -> w.plan() == null).map(PlacementRule::id).distinct().count()
        > 1) {
      boolean librdkafka = writers.stream().anyMatch(w -> w.id().equals(ClientHash.CRC.id));
      findings.add(
          new Finding(
              "mixed-writers",
              "Writers disagree on where keys go, which breaks order, joins and compaction. Give"
                  + " them all one partitioner"
                  + (librdkafka
                      ? "; librdkafka matches Java with partitioner=murmur2_random."
                      : ".")));
    }
    if (attribution.unexplained() > 0) {
      findings.add(
          new Finding(
              "unknown-writer",
              ("No known rule placed %s of the records. Look for a producer that names partitions"
                      + " itself or has its own partitioner; if it hashes fields, name them with"
                      + " --key.")
                  .formatted(Text.percent(attribution.unexplained()))));
    }
  }

  private void checkSchemaIds() {
    if (splitKeys.stream().anyMatch(this::isSplitBySchemaId)) {
      findings.add(
          new Finding(
              "changed-schema-id",
              ("Equal keys carry different schema ids (%s). The id is among the bytes that are"
                      + " hashed, so a new one moved keys. Placing by the key's fields, as Evenkeel's"
                      + " partitioners do, does not depend on it.")
                  .formatted(
                      scan.keys.schemaIds().stream().map(String::valueOf).collect(joining(", ")))));
    }
  }

  /** A plan that reads the key's fields may spread a key, but never because of its schema id. */
  private boolean isSplitBySchemaId(List<Sighting> key) {
    boolean byFields =
        scan.unrefuted.stream()
            .map(PlacementRule::plan)
            .anyMatch(plan -> plan != null && !plan.keySpec().equals(KeySpec.SERIALIZED_KEY));
    return !byFields
        && key.stream().map(sighting -> KeyCensus.schemaId(sighting.first.key())).distinct().count()
            > 1;
  }
}
