package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class PlanTest {
  @TempDir Path folder;

  @Test
  void aPlanFromNoDataIsKafkasOwnPlacement() throws IOException {
    assertThat(Plan.read(plan("", "--partitions 12 --by hash"))).isEqualTo(Plan.kafkaDefault(12));
  }

  @Test
  void cutsRangesByTheKeysTypeAndExplainsThem() {
    Path plan = plan("n\n9\n10\n100\n-5\n", "--file - --partitions 2 --by range --key", "n int");
    assertThat(
            CommandResult.of("explain --plan", plan, "-5", "9", "10", "").expect(0).out().lines())
        .containsExactly(
            "  key     partition  why",
            "  -5      0          the range from the start up to 9",
            "  9       0          the range from the start up to 9",
            "  10      1          the range after 9 to the end",
            "  (null)  0          the range from the start up to 9");
    assertThat(CommandResult.of("explain --plan", plan, "nine").refusal())
        .contains("n", "int", "nine");
    assertThat(CommandResult.of("explain --plan", plan, "1,2").refusal()).contains("1 column");
    assertThat(CommandResult.of("explain --plan", plan, "\"1").refusal())
        .contains("not one CSV row");
  }

  @Test
  void placesKeysByHandWhateverTheyHold() {
    Path plan = plan("", "--partitions 8 --pin a=b=3 --isolate @me --spread", "\"x, y\"=4");
    assertThat(
            CommandResult.of("explain --plan", plan, "a=b", "@me", "\"x, y\"", "TT0124")
                .expect(0)
                .out())
        .containsPattern("a=b +3 +pinned")
        .containsPattern("@me +\\d +isolated")
        .containsPattern("\"x, y\" +\\d,\\d,\\d,\\d +spread in turn")
        .containsPattern("TT0124 +\\d +kafka hash");
  }

  @Test
  void explainsWhereOneSubKeyOfASpreadKeyGoes() throws IOException {
    Path plan =
        plan(
            "",
            "--partitions 8 --group-by tenant --spread acme=3 --key",
            "tenant string, id bigint");
    int sent =
        Plan.read(plan)
            .router()
            .partition("t", Map.of("tenant", "acme", "id", 7), null, null, null);

    assertThat(CommandResult.of("explain --plan", plan, "acme", "acme,7").expect(0).out())
        .containsPattern("acme +\\d,\\d,\\d +spread by id")
        .containsPattern("acme,7 +" + sent + " +spread by id");
  }

  @Test
  void saysWhenAKeyPlacedByHandIsNotInTheSource() {
    assertThat(
            CommandResult.withInput(
                    "k\na\nb\n", "plan --file - --partitions 2 --pin a=0 --pin c=1 --out -")
                .err())
        .contains("The key c is rare or absent")
        .doesNotContain("The key a ");
  }

  @Test
  void givesEqualTenantsEqualRoom() throws IOException {
    String file =
        IntStream.range(0, 2400)
            .mapToObj(i -> "t" + i % 24 + "," + i)
            .collect(Collectors.joining("\n", "tenant,id\n", ""));
    Plan plan = Plan.read(plan(file, "--file - --partitions 12 --key tenant,id --group-by tenant"));
    Router router = plan.router();
    assertThat(
            IntStream.range(0, 24)
                .boxed()
                .collect(
                    Collectors.groupingBy(t -> router.partition(Key.of(plan.keySpec(), "t" + t))))
                .values())
        .hasSize(12)
        .allMatch(tenants -> tenants.size() == 2);
  }

  @Test
  void growsFromAnEarlierPlanAndSaysWhatMoves() {
    String file =
        IntStream.range(0, 40_000)
            .mapToObj(i -> "k" + i)
            .collect(Collectors.joining("\n", "id\n", ""));
    Path before = plan("", "--partitions 12");
    assertThat(
            CommandResult.withInput(file, "plan --file - --partitions 16 --out - --from", before)
                .expect(0)
                .err())
        .containsPattern("Moves 2[4-7]\\.\\d% of the records");
  }

  @Test
  void planningNeverOverwritesItsInputAndFailsBeforeReading() throws IOException {
    Path file = Files.writeString(folder.resolve("keys.csv"), "k\na\n");
    assertThat(CommandResult.of("plan --partitions 2 --file", file, "--out", file).refusal())
        .contains("it is the input");
    assertThat(
            CommandResult.of(
                    "plan --partitions 2 --file", file, "--out", folder.resolve("no/plan.json"))
                .refusal())
        .contains("folder does not exist");
    assertThat(file).hasContent("k\na");
  }

  @Test
  void samplesWithNothingToCutGiveAValidPlan() throws IOException {
    for (String file : List.of("k,n\n", "k,n\na,1\n", "k,n\n,1\n,2\n")) {
      assertThat(Plan.read(plan(file, "--file - --key k --partitions 4 --by hash")).keySpec())
          .isEqualTo(KeySpec.parse("k string"));
    }
  }

  @Test
  void appliesComparesAndRollsBackOnlyWhenMovesAreAllowed() throws IOException {
    Traffic topic = Traffic.create(4).sendKeys(2000, i -> i % 2 == 0 ? "hot" : "key-" + i);
    String apply = "apply --target " + topic;
    Path same = plan("", "--partitions 4");
    assertThat(CommandResult.onBroker(apply, "--plan", same).expect(0).out())
        .contains("No key moves", "Version 1 of " + topic + " is now active");
    assertThat(CommandResult.onBroker(apply, "--plan", same).expect(0).out())
        .contains("already active");

    Path spread = folder.resolve("spread.json");
    CommandResult.onBroker(
            "plan --partitions 4 --hot-keys spread --topic " + topic, "--out", spread)
        .expect(0);
    CommandResult refused = CommandResult.onBroker(apply, "--plan", spread).expect(1);
    assertThat(refused.out())
        .containsPattern("Skew goes from 2\\.\\d\\d to 1\\.0")
        .containsPattern("hot +50.0%");
    assertThat(refused.err()).hasLineCount(1).contains("--allow-moves");
    CommandResult.onBroker(apply, "--plan", spread, "--allow-moves").expect(0);

    assertThat(CommandResult.onBroker("plans show " + topic).expect(0).out())
        .isEqualTo(Files.readString(spread));
    assertThat(CommandResult.onBroker("plans list").expect(0).out())
        .containsPattern(topic + " +2 +active");
    assertThat(CommandResult.onBroker("plans diff " + topic + " 2 1").expect(0).out())
        .containsPattern("from 1\\.0\\d to 2");
    assertThat(CommandResult.onBroker("plans diff " + topic).expect(0).out())
        .containsPattern("from 2\\.\\d\\d to 1");
    assertThat(CommandResult.onBroker("plans show " + topic + " 9").refusal())
        .contains("no version 9");

    CommandResult.onBroker("plans rollback " + topic).expect(1);
    CommandResult.onBroker("plans rollback " + topic + " --allow-moves").expect(0);
    assertThat(CommandResult.onBroker("plans show " + topic + " 3").out())
        .isEqualTo(Files.readString(same));
    assertThat(CommandResult.onBroker("plans list " + topic).out()).hasLineCount(4);
  }

  @Test
  void samplingActivatesAFirstPlanAndThenOnlyProposes() {
    Traffic input = Traffic.create(3).sendKeys(3000, i -> "key-" + i * 7919 % 1000);
    Traffic target = Traffic.create(4);
    String sample = "sample --topic " + input + " --target " + target;
    assertThat(CommandResult.onBroker(sample + " --by range").expect(0).out())
        .contains("Version 1 of " + target + " is active: range", "Skew 1.00");

    CommandResult proposed =
        CommandResult.onBroker(sample + " --by hash --pin key-1=2 --pin key-2=2").expect(0);
    assertThat(proposed.out()).contains("Proposed for " + target, "Moves ");
    assertThat(CommandResult.onBroker("plans list " + target).out())
        .containsPattern("proposal .* kafka hash.* pin key-1 on 2");
    assertThat(CommandResult.onBroker("plans diff " + target).expect(0).out())
        .contains("From range", "To   kafka hash");
    CommandResult.onBroker("apply --allow-moves --target " + target).expect(0);
    assertThat(Plan.fromJson(CommandResult.onBroker("plans show " + target).out()).rules())
        .filteredOn(Rule::byHand)
        .hasSize(2);
    assertThat(CommandResult.onBroker("plans list " + target).out()).doesNotContain("proposal");
  }

  @Test
  void followingPublishesUntilItIsInterrupted() throws Exception {
    Traffic topic = Traffic.create(4).sendKeys(5000, i -> i % 2 == 0 ? "hot" : "key-" + i);
    FutureTask<CommandResult> following =
        new FutureTask<>(
            () ->
                CommandResult.onBroker(
                    "sample --follow --interval 1s --allow-moves --hot-keys spread --topic "
                        + topic
                        + " --target "
                        + topic));
    Thread thread = new Thread(following);
    thread.start();
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> CommandResult.onBroker("plans show " + topic).status() == 0);
    } finally {
      thread.interrupt();
    }
    assertThat(following.get().expect(0).err()).contains("Following " + topic);
    assertThat(CommandResult.onBroker("plans show " + topic).out()).contains("hot", "spread");
  }

  @Test
  void measuresAChangeOfKeyAndRefusesAPlanThatIsTooLarge() {
    Traffic topic = Traffic.create(2);
    topic.send(
        1000,
        i ->
            new ProducerRecord<>(
                topic.topic(), Traffic.utf8("k" + i), Traffic.utf8("{\"tenant\":\"acme\"}")));
    Path byValue = plan("", "--partitions 2 --key value.tenant");
    assertThat(CommandResult.onBroker("apply --target " + topic, "--plan", byValue).expect(1).out())
        .containsPattern("Skew goes from 1\\.0\\d to 2\\.00");
    assertThat(
            CommandResult.onBroker("apply --target " + topic, "--plan", plan("", "--partitions 3"))
                .refusal())
        .contains("3 partitions", "has 2");
    assertThat(CommandResult.onBroker("apply --target " + topic).refusal()).contains("no proposal");
  }

  private Path plan(String input, String options, Object... more) {
    Path out = folder.resolve("plan" + options.hashCode() + ".json");
    CommandResult.withInput(input, "plan --out=" + out + " " + options, more).expect(0);
    return out;
  }
}
