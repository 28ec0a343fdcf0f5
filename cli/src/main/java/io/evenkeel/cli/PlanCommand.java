package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.terminal.Shell;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "plan",
    header = "Make a plan file from a topic, from a CSV file or by hand.",
    customSynopsis = "evenkeel plan [SOURCE] --partitions N STRATEGY [--from PLAN] --out FILE",
    description =
        "SOURCE is --topic or --file, and the same data gives the same bytes. With nothing but"
            + " --partitions and --by hash, the plan is exactly Kafka's own placement.",
    footer = {
      "  evenkeel plan --file flights.csv --key \"origin, date timestamp\" \\",
      "      --partitions 12 --by range --out plan.json",
      "  evenkeel plan --partitions 12 --by hash --spread acme=4 --out plan.json",
      "  evenkeel plan --topic orders --partitions 16 --from plan.json --out new.json \\",
      "      --bootstrap-server broker:9092"
    })
final class PlanCommand extends Subcommand implements Runnable {
  private static final Set<String> HOW_TO_PLAN =
      Set.of(
          "--partitions",
          "--out",
          "--from",
          "--by",
          "--hot-keys",
          "--hash",
          "--weigh",
          "--pin",
          "--isolate",
          "--spread",
          "--sub-key",
          "--group-by",
          "--key");

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "How many partitions to use. Default: as many as --from does.")
  @Nullable Integer partitions;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "The plan file to write; - is standard output.")
  Path out = Path.of("-");

  @Option(
      names = "--from",
      paramLabel = "PLAN",
      description =
          "A plan file to start from, moving as little as balance needs. It gives "
              + "the defaults for --by, --key, --hash and --hot-keys.")
  @Nullable Path previousFile;

  @ArgGroup(validate = false, heading = StrategyOptions.HEADING)
  StrategyOptions how = new StrategyOptions();

  @Mixin final SourceOptions from = new SourceOptions();

  @Override
  public void run() {
    Plan previous = previousFile == null ? null : UserFiles.readPlan(previousFile);
    Strategy strategy =
        how.strategy(partitions(previous), from.keys.spec, previous)
            .withFormats(from.keys.formats(from.cluster));
    if (!UserFiles.isStandard(out)) {
      UserFiles.requireWritable(out, from.file);
    }
    // Finds a badly typed key before a long read.
    Strategy byHand = how.withKeysByHand(strategy, strategy.keySpec());
    if (!from.isGiven() && from.span.span().equals(Span.ALL)) {
      Plan plan = byHand.plan();
      write(plan, List.of(PlanText.describe(plan)));
      return;
    }
    boolean namesKey =
        how.namesKey(from.keys.spec, previous)
            || (from.topic.name != null && strategy.keySpec().equals(KeySpec.SERIALIZED_KEY));
    try (KeySource source =
        from.open(
            namesKey ? strategy.keySpec() : null,
            strategy.subKey().orElse(null),
            previous,
            how.weight,
            console)) {
      // The source fills in what was left open: a file's only column, and that its text is text.
      Strategy filled =
          how.groupBy == null && previous == null ? strategy.withKey(source.keySpec()) : strategy;
      plan(
          filled.withFormats(from.keys.toState(from.cluster, source.formats(), previous)),
          source,
          previous);
    }
  }

  private void plan(Strategy strategy, KeySource source, @Nullable Plan previous) {
    KeySummary keys =
        SourceOptions.read(source, strategy::newSummary, KeySource.Tap.NONE, console).keys();
    Plan plan = how.withKeysByHand(strategy, keys.spec()).plan(keys);
    StrategyOptions.noteByteOrder(strategy, console);
    if (strategy.isRange() && source.isInTimeOrder()) {
      keys.growth().ifPresent(growth -> console.note(growth.advice()));
    }
    List<String> report = new ArrayList<>(List.of(PlanText.describe(plan)));
    report.addAll(PlanText.outlook(previous, plan, keys, how.weight));
    if (!UserFiles.isStandard(out) && (from.file == null || !UserFiles.isStandard(from.file))) {
      String traffic = GivenOptions.of(spec, name -> !HOW_TO_PLAN.contains(name));
      report.add(
          Text.safe(
              "To preview it on this traffic: evenkeel apply --target TOPIC "
                  + Shell.option("--plan", out.toString())
                  + traffic));
    }
    write(plan, report);
  }

  private int partitions(@Nullable Plan previous) {
    if (partitions != null) {
      return partitions;
    }
    if (previous == null) {
      throw new BadInputException("Say how many partitions to plan for, with --partitions N.");
    }
    return previous.partitions();
  }

  private void write(Plan plan, List<String> report) {
    if (UserFiles.isStandard(out)) {
      console.out().print(plan.toJson());
      report.forEach(console.err()::println);
    } else {
      UserFiles.write(out, plan.toJson());
      console.out().print(Text.safe("Wrote " + out + ": "));
      console.print(report);
    }
  }
}
