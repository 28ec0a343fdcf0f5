package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.audit.KeyCensus.Sighting;
import io.evenkeel.cli.source.FrameCensus;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.KeySpec;
import io.evenkeel.topic.internals.writers.ClientHash;
import io.evenkeel.topic.internals.writers.PlacementRule;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
    this.keys = new HashMap<>(scan.sightings());
    // librdkafka deals empty keys at random.
    if (scan.unrefuted.stream().anyMatch(rule -> rule.id().equals(ClientHash.CRC.id))) {
      keys.remove(ByteBuffer.allocate(0));
    }
    this.splitKeys =
        keys.values().stream()
            .filter(sightings -> sightings.size() > 1 && partitionsOf(sightings).size() > 1)
            .sorted(
                Comparator.comparingLong((List<Sighting> key) -> -recordsOf(key))
                    .thenComparing(key -> ByteBuffer.wrap(key.get(0).first.key())))
            .toList();
    this.attribution = Attribution.of(scan, !splitKeys.isEmpty());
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
    PlacementRule active = scan.candidates.firstPlan();
    if (active == null || scan.unrefuted.contains(active)) {
      return;
    }
    String problem = scan.candidates.firstPlanProblem();
    findings.add(
        problem != null
            ? new Finding("plan-cannot-read", "The plan cannot read every key. " + problem)
            : new Finding(
                "plan-not-followed",
                "Not every record is where the plan puts it. Either they predate the plan,"
                    + " which --since can leave out, or a producer does not use PlanPartitioner."));
  }

  private void checkWriters() {
    List<PlacementRule> writers =
        attribution.shares().stream().map(Attribution.Share::writer).toList();
    writers.stream()
        .filter(writer -> writer.isNarrowerThan(scan.partitions))
        .map(writer -> ofFewerPartitions(writer, writers))
        .distinct()
        .forEach(findings::add);
    if (attribution.isThin() && !splitKeys.isEmpty() && scan.unrefuted.isEmpty()) {
      findings.add(
          new Finding(
              "split-keys",
              "A key lies on several partitions. There are too few keys to tell which writers disagree."));
    }
    if (writers.stream().filter(w -> w.plan() == null).map(PlacementRule::id).distinct().count()
        > 1) {
      boolean librdkafka = writers.stream().anyMatch(w -> w.id().equals(ClientHash.CRC.id));
      findings.add(
          new Finding(
              "mixed-writers",
              "Writers place keys by different rules, which breaks order, joins and compaction. Give"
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

  private Finding ofFewerPartitions(PlacementRule writer, List<PlacementRule> all) {
    String count = Text.count(writer.partitions(), "partition");
    return Attribution.grewFrom(writer, all, scan)
        ? new Finding(
            "earlier-partition-count",
            "The topic had %s before it had %d, and the change moved keys. Their older records stay behind until retention removes them, and compaction never will. Under a plan, added partitions move nothing."
                .formatted(count, scan.partitions))
        : new Finding(
            "fewer-partitions",
            "A writer hashes over %s of the %d. It cannot be told whether it was given that count, or the topic has grown."
                .formatted(count, scan.partitions));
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
        && key.stream().map(sighting -> FrameCensus.idOf(sighting.first.key())).distinct().count()
            > 1;
  }
}
