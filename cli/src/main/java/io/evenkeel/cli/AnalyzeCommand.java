package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.analysis.Analysis;
import io.evenkeel.cli.analysis.Analyzer;
import io.evenkeel.cli.analysis.HtmlReport;
import io.evenkeel.cli.analysis.JsonReport;
import io.evenkeel.cli.analysis.NextCommands;
import io.evenkeel.cli.analysis.TextReport;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.sample.Weight;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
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
            + " least skew with each key kept whole. Joins no group and commits nothing.",
    footer = {
      "  evenkeel analyze --topic orders --last 1000000 --bootstrap-server broker:9092",
      "  evenkeel analyze --file flights.csv --key origin --partitions 64 --html o.html",
      "  evenkeel analyze --file totals.csv --weight-column count --max-skew 1.5"
    })
final class AnalyzeCommand extends Subcommand implements Callable<Integer> {
  private static final int PARTITIONS_FOR_A_FILE = 12;
  private static final Set<String> NOT_OF_THE_SOURCE =
      Set.of("--partitions", "--json", "--html", "--max-skew", "--weigh", "--hash", "--verbose");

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
    try (KeySource source = from.open(from.keys.spec, weight, console)) {
      int usual = source instanceof TopicSource topic ? topic.partitions() : PARTITIONS_FOR_A_FILE;
      int count = Objects.requireNonNullElse(partitions, usual);
      Analyzer analyzer = new Analyzer(source, count, hash);
      KeySource.Reading sample =
          SourceOptions.read(source, analyzer::newSummary, analyzer, console);
      String sourceOptions = sourceOptions();
      NextCommands next =
          new NextCommands(
              "evenkeel plan " + sourceOptions + " --partitions " + count,
              from.topic.name == null ? null : "evenkeel audit " + sourceOptions);
      return analyzer.analyze(sample, weight, next);
    }
  }

  /** The options that chose the source, as a shell takes them, less any password in a URL. */
  private String sourceOptions() {
    return Objects.requireNonNull(spec).commandLine().getParseResult().matchedOptions().stream()
        .filter(option -> !NOT_OF_THE_SOURCE.contains(option.longestName()))
        .map(
            option ->
                option.longestName()
                    + " "
                    + quoted(option.originalStringValues().get(0).replaceAll("://[^/,]*@", "://")))
        .collect(joining(" "));
  }

  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
