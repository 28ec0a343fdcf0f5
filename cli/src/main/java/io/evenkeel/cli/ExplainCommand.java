package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    header = "Show where a plan puts keys, and why.",
    customSynopsis = "evenkeel explain --plan FILE KEY...",
    footer = {
      "  evenkeel explain --plan plan.json ORD ATL",
      "  evenkeel explain --plan plan.json ORD,2001-01-31T08:00 '\"Paris, TX\",'"
    })
final class ExplainCommand extends Subcommand implements Runnable {
  @Option(names = "--plan", required = true, paramLabel = "FILE", description = "The plan file.")
  Path file = Path.of("");

  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      description =
          "One CSV row with a cell for each column, and then for the sub-key's if you like. An empty cell is null, \"\" is an empty string,"
              + " and 0x starts bytes in hex. Put -- before a key that starts with -.")
  List<String> rows = new ArrayList<>();

  @Override
  public void run() {
    Router router = UserFiles.readPlan(file).router();
    Table table = new Table("lll").row("key", "partition", "why");
    for (String row : rows) {
      List<Key> parts = KeyText.parse(router.plan().keySpec(), router.plan().subKey(), row);
      Key key = parts.get(0);
      List<Integer> partitions =
          parts.size() == 1
              ? router.partitionsOf(key)
              : List.of(router.partition(key, parts.get(1)));
      String shown = parts.stream().map(KeyText::shown).collect(joining(","));
      table.row(shown, PlanText.all(partitions), why(router, key));
    }
    console.print(table.lines());
  }

  private static String why(Router router, Key key) {
    Plan plan = router.plan();
    Rule rule = router.ruleOf(key).orElse(null);
    if (rule != null) {
      return Text.safe(why(rule, plan)) + (rule.byHand() ? ", as asked" : ", for its weight");
    }
    if (plan.base() instanceof Base.Hash base) {
      return key.isAbsent() && plan.dealsKeyless()
          ? "no key: dealt evenly"
          : "%s %d, slot %d of %d"
              .formatted(
                  base,
                  base.hash().hash(key),
                  base.hash().partition(key, base.slots().size()),
                  base.slots().size());
    }
    List<Key> bounds = ((Base.Range) plan.base()).bounds();
    int partition = plan.base().partition(key);
    return "the range "
        + (partition == 0 ? "from the start" : "after " + KeyText.shown(bounds.get(partition - 1)))
        + (partition == bounds.size()
            ? " to the end"
            : " up to " + KeyText.shown(bounds.get(partition)));
  }

  private static String why(Rule rule, Plan plan) {
    return switch (rule.kind()) {
      case PIN -> "pinned";
      case ISOLATE -> "isolated";
      case SPREAD -> plan.subKey() == null ? "spread in turn" : "spread by " + plan.subKey();
    };
  }
}
