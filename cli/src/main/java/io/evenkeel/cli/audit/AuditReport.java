package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.audit.KeyCensus.Sighting;
import io.evenkeel.cli.source.FrameCensus;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Json.Members;
import io.evenkeel.topic.internals.writers.PlacementRule;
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
        || (join != null
            && !(join.right().findings.isEmpty() && Boolean.TRUE.equals(join.isPossible())));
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
      if (join.isPossible() == null) {
        lines.add(terminal.alarming("Cannot tell whether " + both + " can be joined."));
        paragraph(join.doubt(), lines);
      } else if (obstacles.isEmpty()) {
        lines.add(terminal.calm(both + " can be joined."));
        lines.add("  The %s found in both agree.".formatted(Text.count(join.shared(), "key")));
      } else {
        lines.add(terminal.alarming(both + " cannot be joined as they are."));
        list(obstacles, lines);
      }
    }
    return lines;
  }

  public Members json() {
    Members json = addFields(audit, new Members().add("mismatch", isMismatch()));
    if (join != null) {
      Members verdict =
          new Members()
              .add("possible", join.isPossible())
              .add("doubt", join.isPossible() == null ? join.doubt() : null)
              .add("sharedKeys", join.shared())
              .add("keysApart", join.apart())
              .add("findings", toJson(join.obstacles()));
      json.add("with", addFields(join.right(), new Members())).add("join", verdict);
    }
    return json;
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
    if (audit.findings.isEmpty() && audit.attribution.isThin()) {
      lines.add("Cannot tell which rule placed the records, but no key is seen to be split.");
    } else if (audit.findings.isEmpty()) {
      lines.add(terminal.calm("One rule placed every record."));
    } else {
      lines.add(terminal.alarming("Mismatch"));
      list(audit.findings, lines);
    }
  }

  private static void describeWriters(Audit audit, Terminal terminal, List<String> lines) {
    Attribution attribution = audit.attribution;
    Table writers = new Table("rll");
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
    attribution.shares().stream()
        .limit(attribution.shares().size() == 1 && attribution.unexplained() == 0 ? 1 : 0)
        .flatMap(share -> share.writer().adoptionCommand().stream())
        .forEach(command -> lines.add("  To adopt it with no move: " + Text.safe(command)));
    List<String> others = alsoFit(audit);
    if (!others.isEmpty()) {
      paragraph(
          (attribution.isThin() ? "These fit: " : "These fit just as well: ")
              + String.join(", ", others)
              + ".",
          lines);
    }
    if (attribution.isThin()) {
      paragraph("Cannot tell: with so few keys or partitions, a rule can fit by chance.", lines);
    }
    List<Object> schemaIds = audit.scan.keys.schemaIds();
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
      Table keys = new Table("ll");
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
      Table strays = new Table("ll");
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
      why.add("schema " + FrameCensus.idOf(record.key()).orElseThrow());
    }
    return record.partition()
        + (why.isEmpty() ? "" : Text.safe(" (" + String.join(", ", why) + ")"));
  }

  private static List<String> alsoFit(Audit audit) {
    return audit.scan.unrefuted.stream()
        .skip(audit.attribution.shares().size())
        .map(PlacementRule::id)
        .toList();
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

  private static Members addFields(Audit audit, Members json) {
    AuditScan scan = audit.scan;
    return json.add("topic", scan.topic)
        .add("partitions", scan.partitions)
        .add("records", scan.records)
        .add("keylessRecords", scan.keyless)
        .add("writers", audit.attribution.shares().stream().map(AuditReport::writer).toList())
        .add("unknownShare", audit.attribution.unexplained())
        .add("alsoFit", scan.records == 0 ? List.of() : alsoFit(audit))
        .add("schemaIds", scan.keys.schemaIds())
        .add("keysFollowed", audit.keys.size())
        .add("allKeysFollowed", scan.keys.isComplete())
        .add("splitKeyCount", audit.splitKeys.size())
        .add("splitKeys", first(LISTED, audit.splitKeys).stream().map(AuditReport::split).toList())
        .add("findings", toJson(audit.findings));
  }

  private static Members writer(Attribution.Share share) {
    return new Members()
        .add("rule", share.writer().id())
        .add("description", share.writer().description())
        .add("partitions", share.writer().partitions())
        .add("share", share.share());
  }

  private static Members split(List<Sighting> key) {
    return new Members()
        .add("key", KeyText.row(KeyText.serialized(key.get(0).first.key())))
        .add("records", Audit.recordsOf(key))
        .add("partitions", Audit.partitionsOf(key));
  }

  private static List<Members> toJson(List<Finding> findings) {
    return findings.stream()
        .map(
            finding ->
                new Members().add("cause", finding.cause()).add("message", finding.message()))
        .toList();
  }

  private static <T> List<T> first(int count, List<T> all) {
    return all.subList(0, Math.min(count, all.size()));
  }
}
