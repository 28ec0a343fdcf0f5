package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Analysis;
import io.evenkeel.cli.analysis.Analyzer;
import io.evenkeel.cli.analysis.HtmlReport;
import io.evenkeel.cli.analysis.JsonReport;
import io.evenkeel.cli.analysis.NextCommands;
import io.evenkeel.cli.analysis.TextReport;
import io.evenkeel.cli.analysis.TopicAnalyzer;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.PlanVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "analyze",
    header = "Show why partitions are uneven, and what would even them.",
    customSynopsis = {
      "evenkeel analyze SOURCE [--key SPEC] [--partitions N] [--json]",
      "                        [--html FILE] [--max-skew RATIO]"
    },
    description =
        "SOURCE is --topic or --file. Skew is the fullest partition over the mean; the floor is the"
            + " least skew with each key kept whole. Of a topic, it analyses what has come since the balance last changed, and shows the plan and the readers. Joins no group and commits nothing.",
    footer = {
      "  evenkeel analyze --topic orders --bootstrap-server broker:9092",
      "  evenkeel analyze --file flights.csv --key origin --partitions 64 --html o.html",
      "  evenkeel analyze --file totals.csv --weight-column count --max-skew 1.5"
    })
final class AnalyzeCommand extends Subcommand implements Callable<Integer> {
  private static final int PARTITIONS_FOR_A_FILE = 12;
  private static final Set<String> NOT_OF_THE_SOURCE =
      Set.of("--partitions", "--json", "--html", "--max-skew", "--weigh", "--hash");

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "The count to predict for. Default: a topic's own, or "
              + PARTITIONS_FOR_A_FILE
              + " for a file.")
  @Nullable Integer partitions;

  @Mixin final Mixins.Output output = new Mixins.Output();

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with charts.")
  @Nullable Path html;

  @Option(
      names = "--max-skew",
      paramLabel = "RATIO",
      description = "Exit 1 if the skew is higher, by --weigh or else by either measure.")
  @Nullable Double maxSkew;

  @Option(
      names = "--weigh",
      paramLabel = "WHAT",
      description = "What to balance: ${COMPLETION-CANDIDATES}. Default: the less even.")
  @Nullable Weight weight;

  @Option(
      names = "--hash",
      paramLabel = "NAME",
      description = "The hash that predictions start from: ${COMPLETION-CANDIDATES}.")
  @Nullable KeyHash hash;

  @Mixin final SourceOptions from = new SourceOptions();

  @Override
  public Integer call() {
    if (maxSkew != null && (maxSkew.isNaN() || maxSkew < 1)) {
      throw new BadInputException("--max-skew must be 1 or more, since 1 is perfectly even.");
    }
    if (html != null) {
      UserFiles.requireWritable(html, from.file);
    }
    Analysis analysis = analyze();
    if (html != null) {
      UserFiles.write(html, new HtmlReport(analysis).page());
    }
    if (output.json) {
      console.printJson(JsonReport.of(analysis));
    } else {
      console.print(new TextReport(analysis, console.terminal()).lines());
    }
    if (maxSkew != null && analysis.skew(weight) > maxSkew) {
      console.note(
          "The skew is %s, above --max-skew %s."
              .formatted(Text.ratio(analysis.skew(weight)), maxSkew));
      return ExitStatus.FAILED;
    }
    return ExitStatus.DONE;
  }

  private Analysis analyze() {
    String topic = from.topic.name;
    if (topic == null || from.file != null || from.csv.isGiven()) {
      try (KeySource source = from.open(from.keys.spec, weight, console)) {
        int count = Objects.requireNonNullElse(partitions, PARTITIONS_FOR_A_FILE);
        Analyzer analyzer = new Analyzer(source, count, hash, null);
        return analyzer.analyze(
            SourceOptions.read(source, analyzer::newSummary, analyzer, console),
            weight,
            next(count));
      }
    }
    from.cluster.requireTopic(topic);
    // A topic that cannot be read gets one line, with no note on its plans before it.
    List<String> notes = new ArrayList<>();
    Analysis analysis =
        analyze(topic, from.cluster.newestVersions(topic, 2, notes::add).orElse(null));
    notes.forEach(console::note);
    return analysis;
  }

  private Analysis analyze(String topic, @Nullable List<PlanVersion> versions) {
    Plan active =
        Stream.ofNullable(versions)
            .flatMap(List::stream)
            .reduce((older, newer) -> newer)
            .filter(version -> version.problem().isEmpty())
            .map(PlanVersion::plan)
            .orElse(null);
    if (active != null && from.keys.spec == null) {
      try {
        return analyze(from.openTopic(topic, from.span.span(), active, console), versions, active);
      } catch (KeyException e) {
        console.note(
            "The plan's key cannot be read, so record keys are analysed. " + e.getMessage());
      }
    }
    // Other columns than the plan's are not read as it reads them.
    Plan stated = active == null || active.formats().equals(Formats.NONE) ? null : active;
    return analyze(
        (TopicSource) from.open(from.keys.spec, null, stated, weight, console), versions, null);
  }

  /** Keys are counted as the plan counts them, if one is given. */
  private Analysis analyze(
      TopicSource topic, @Nullable List<PlanVersion> versions, @Nullable Plan plan) {
    int count = Objects.requireNonNullElse(partitions, topic.partitions());
    TopicAnalyzer.Reader reader =
        (source, newSummary, tap) -> SourceOptions.read(source, newSummary, tap, console);
    return new TopicAnalyzer(topic, versions, reader, console::note)
        .analyze(
            source -> new Analyzer(source, count, hash, plan == null ? null : plan.subKey()),
            weight,
            next(count));
  }

  private NextCommands next(int count) {
    String source = GivenOptions.of(spec, name -> !NOT_OF_THE_SOURCE.contains(name));
    String topic = from.topic.name;
    return new NextCommands(
        "evenkeel plan" + source + " --partitions " + count,
        topic == null ? null : "evenkeel audit" + source,
        topic == null
            ? null
            : "evenkeel rebalance --target "
                + topic
                + GivenOptions.of(
                    spec, name -> GivenOptions.CONNECTION.contains(name) || name.equals("--key")));
  }
}
