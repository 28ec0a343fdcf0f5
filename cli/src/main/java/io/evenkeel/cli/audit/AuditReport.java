package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import io.evenkeel.cli.audit.KeyCensus.Sighting;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The audit of a topic, or of two that are to be joined, for people and for scripts. */
public final class AuditReport {
  private static final int SHOWN = 5;
  private static final int LISTED = 100;

  private final Audit audit;
  private final @Nullable Join join;

  /** Takes a second audit if the question is whether the topics can be joined. */
  public AuditReport(Audit audit, @Nullable Audit other) {
    this.audit = audit;
    this.join = other == null ? null : Join.of(audit, other);
  }

  /** Whether anything is wrong. */
  public boolean isMismatch() {
    return !audit.findings.isEmpty()
        || (join != null && !(join.right().findings.isEmpty() && join.obstacles().isEmpty()));
  }

  public List<String> lines(Terminal terminal) {
    List<String> lines = new ArrayList<>();
    describe(audit, terminal, lines);
    if (join != null) {
      lines.add("");
      describe(join.right(), terminal, lines);
      lines.add("");
      String both = audit.scan.topic + " and " + join.right().scan.topic;
      List<Finding> obstacles = join.obstacles();
      if (obstacles.isEmpty()) {
        lines.add(terminal.calm(both + " can be joined."));
        lines.add(
            "  One rule placed both, and %s found in both agree."
                .formatted(Text.count(join.shared(), "key")));
      } else {
        lines.add(terminal.alarming(both + " cannot be joined as they are."));
        list(obstacles, lines);
      }
    }
    return lines;
  }

  public void writeJson(JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeBooleanField("mismatch", isMismatch());
    writeFields(audit, json);
    if (join != null) {
      json.writeObjectFieldStart("with");
      writeFields(join.right(), json);
      json.writeEndObject();
      json.writeObjectFieldStart("join");
      json.writeBooleanField("possible", join.obstacles().isEmpty());
      json.writeNumberField("sharedKeys", join.shared());
      json.writeNumberField("keysApart", join.apart());
      writeFindings(join.obstacles(), json);
      json.writeEndObject();
    }
    json.writeEndObject();
  }

  private static void describe(Audit audit, Terminal terminal, List<String> lines) {
    AuditScan scan = audit.scan;
    lines.add(
        terminal.bold(scan.topic)
            + ": %s in %s"
                .formatted(
                    Text.count(scan.records, "record"), Text.count(scan.partitions, "partition"))
            + (scan.keyless == 0
                ? ""
                : ", besides %s with no key".formatted(Text.count(scan.keyless))));
    if (scan.records == 0) {
      lines.add("There is nothing to audit.");
      return;
    }
    describeWriters(audit, terminal, lines);
    describeKeys(audit, terminal, lines);
    lines.add("");
    if (audit.findings.isEmpty()) {
      lines.add(terminal.calm("One rule placed every record."));
    } else {
      lines.add(terminal.alarming("Mismatch"));
      list(audit.findings, lines);
    }
  }

  private static void describeWriters(Audit audit, Terminal terminal, List<String> lines) {
    Attribution attribution = audit.attribution;
    Table writers = Table.aligned("rll");
    for (Attribution.Share share : attribution.shares()) {
      writers.row(
          Text.percent(share.share()),
          Text.safe(audit.nameOf(share.writer())),
          Text.safe(share.writer().description()));
    }
    if (attribution.unexplained() > 0) {
      writers.row(Text.percent(attribution.unexplained()), "unknown");
    }
    lines.add("");
    lines.add(terminal.bold("Written by"));
    lines.addAll(writers.lines());
    List<String> others = alsoFit(audit);
    if (!others.isEmpty()) {
      paragraph("These fit just as well: " + String.join(", ", others) + ".", lines);
    }
    if (attribution.isThin()) {
      paragraph("With so few keys, a rule can fit by chance.", lines);
    }
    List<Integer> schemaIds = audit.scan.keys.schemaIds();
    if (schemaIds.size() > 1) {
      paragraph("The keys carry several schema ids: " + schemaIds + ".", lines);
    }
  }

  private static void describeKeys(Audit audit, Terminal terminal, List<String> lines) {
    if (!audit.splitKeys.isEmpty()) {

      lines.add("");
      lines.add(
          terminal.bold("Keys on several partitions")
              + ": %s of %s"
                  .formatted(Text.count(audit.splitKeys.size()), Text.count(audit.keys.size()))
              + (audit.scan.keys.isComplete() ? "" : " in a sample"));
      Table keys = Table.aligned("ll");
      for (List<Sighting> key : first(SHOWN, audit.splitKeys)) {
        keys.row(
            KeyText.shown(KeyText.serialized(key.get(0).first.key())),
            first(3, key).stream().map(s -> where(audit, s.first)).collect(joining(", "))
                + (key.size() > 3 ? " and " + (key.size() - 3) + " more" : ""));
      }
      lines.addAll(keys.lines());
    }
    if (!audit.attribution.strays().isEmpty()) {
      lines.add("");
      lines.add(terminal.bold("Placed by no known rule, for example"));
      Table strays = Table.aligned("ll");
      for (ConsumerRecord<byte[], byte[]> stray : first(3, audit.attribution.strays())) {
        strays.row(
            KeyText.shown(KeyText.serialized(stray.key())),
            "partition " + where(audit, stray) + ", offset " + stray.offset());
      }
      lines.addAll(strays.lines());
    }
  }

  private static String where(Audit audit, ConsumerRecord<byte[], byte[]> record) {
    List<String> why = new ArrayList<>(first(1, audit.rulesThatFit(record)));
    if (record.key() != null && audit.scan.keys.schemaIds().size() > 1) {
      why.add("schema " + KeyCensus.schemaId(record.key()));
    }
    return record.partition()
        + (why.isEmpty() ? "" : Text.safe(" (" + String.join(", ", why) + ")"));
  }

  private static List<String> alsoFit(Audit audit) {
    return audit.scan.unrefuted.stream().skip(1).map(PlacementRule::id).toList();
  }

  private static void list(List<Finding> findings, List<String> lines) {
    for (Finding finding : findings) {
      List<String> wrapped = Text.wrap(Text.safe(finding.message()), 76);
      for (int i = 0; i < wrapped.size(); i++) {
        lines.add((i == 0 ? "  - " : "    ") + wrapped.get(i));
      }
    }
  }

  private static void paragraph(String text, List<String> lines) {
    Text.wrap(Text.safe(text), 78).forEach(line -> lines.add("  " + line));
  }

  private static void writeFields(Audit audit, JsonGenerator json) throws IOException {
    AuditScan scan = audit.scan;
    json.writeStringField("topic", scan.topic);
    json.writeNumberField("partitions", scan.partitions);
    json.writeNumberField("records", scan.records);
    json.writeNumberField("keylessRecords", scan.keyless);
    json.writeArrayFieldStart("writers");
    for (Attribution.Share share : audit.attribution.shares()) {
      json.writeStartObject();
      json.writeStringField("rule", share.writer().id());
      json.writeStringField("description", share.writer().description());
      json.writeNumberField("partitions", share.writer().partitions());
      json.writeNumberField("share", share.share());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeNumberField("unknownShare", audit.attribution.unexplained());
    json.writeFieldName("alsoFit");
    List<String> others = scan.records == 0 ? List.of() : alsoFit(audit);
    json.writeArray(others.toArray(String[]::new), 0, others.size());
    json.writeFieldName("schemaIds");
    int[] ids = scan.keys.schemaIds().stream().mapToInt(Integer::intValue).toArray();
    json.writeArray(ids, 0, ids.length);
    json.writeNumberField("keysFollowed", audit.keys.size());
    json.writeBooleanField("allKeysFollowed", scan.keys.isComplete());
    json.writeNumberField("splitKeyCount", audit.splitKeys.size());
    json.writeArrayFieldStart("splitKeys");
    for (List<Sighting> key : first(LISTED, audit.splitKeys)) {
      json.writeStartObject();
      json.writeStringField("key", KeyText.row(KeyText.serialized(key.get(0).first.key())));
      json.writeNumberField("records", Audit.recordsOf(key));
      json.writeFieldName("partitions");
      int[] partitions = Audit.partitionsOf(key).stream().mapToInt(Integer::intValue).toArray();
      json.writeArray(partitions, 0, partitions.length);
      json.writeEndObject();
    }
    json.writeEndArray();
    writeFindings(audit.findings, json);
  }

  private static void writeFindings(List<Finding> findings, JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("findings");
    for (Finding finding : findings) {
      json.writeStartObject();
      json.writeStringField("cause", finding.cause());
      json.writeStringField("message", finding.message());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static <T> List<T> first(int count, List<T> all) {
    return all.subList(0, Math.min(count, all.size()));
  }
}
