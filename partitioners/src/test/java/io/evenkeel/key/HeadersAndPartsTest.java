package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.internals.Compaction;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersAndPartsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "header.tenant",
        "header.`x-tenant.id` int desc",
        "`header`.x string",
        "split_part(*, '''', -2) bigint",
        "split_part(value.id, ', ', 1), split_part(@bytes, ':', 2) string",
        "split_part string"
      })
  void aSpecPrintsAsItIsRead(String text) {
    assertThat(KeySpec.parse(text)).hasToString(text);
  }

  @Test
  void aHeaderIsTheTextOfTheLastOfItsName() {
    Headers headers =
        new RecordHeaders()
            .add("x-id", "1".getBytes(UTF_8))
            .add("x-id", "42".getBytes(UTF_8))
            .add("raw", new byte[] {0, 1});

    assertThat(read("header.x-id int, header.absent, header.raw binary", "k", headers))
        .hasToString("42,null,0x0001");
    assertThatThrownBy(() -> read("header.raw", "k", headers))
        .hasMessageContaining("Declare the column binary");
    assertThatThrownBy(() -> read("header.x-id", "k", null))
        .hasMessageContaining("PlannedProducer");
  }

  @Test
  void aHeaderIsAsUnsafeToCompactAsAValue() {
    Plan plan = Plan.hash(KeyHash.KAFKA, KeySpec.parse("header.tenant string"), 4);

    assertThat(plan.keepsKeysWhole()).isFalse();
    assertThat(plan.dealsKeyless()).isFalse();
    assertThatThrownBy(() -> Compaction.requireSafe(plan, "t"))
        .hasMessageContaining("reads a header");
  }

  @Test
  void inFormatOneHeaderStaysAFieldOfTheKey() {
    Plan released =
        Plan.fromJson(
            """
            {"format":1,"key":"header.x string, Header . y int, `a, header.b` int","partitions":2,"by":"hash","hash":"sql","slots":[0,1],"subKey":"header.z"}
            """);
    Map<String, Object> key = Map.of("header", Map.of("x", "acme", "y", 7), "a, header.b", 1);

    assertThat(released.router().keyOf(new RecordView("t", key, null, null, null, null)))
        .hasToString("acme,7,1");
    assertThat(released.subKey().readsKeyOnly()).isTrue();
    assertThat(Plan.fromJson(released.toJson())).isEqualTo(released);
    assertThat(released.toJson()).contains("\"format\": 1");
    assertThatThrownBy(() -> read("header.x", key, new RecordHeaders()))
        .hasMessageContaining("write `header`.x");
  }

  @Test
  void aSummaryOfHeadersIsReadBack() {
    Strategy strategy = Strategy.hash(4).withKey("header.tenant string");
    KeySummary summary = strategy.newSummary();
    summary.add(Key.of(strategy.keySpec(), "acme"), 1);

    assertThat(strategy.readSummary(summary.toBytes()).spec()).isEqualTo(strategy.keySpec());
  }

  @Test
  void aTenantBeforeAColonIsGroupedAndSpreadByTheRest() {
    String tenant = "split_part(key, ':', 1)";
    Plan plan =
        Strategy.hash(8)
            .withKey(tenant + " string, split_part(key, ':', 2) bigint")
            .groupedBy(tenant)
            .spread("acme", 4)
            .plan();
    Router router = plan.router();
    Function<String, Set<Integer>> partitions =
        name ->
            IntStream.range(0, 200)
                .mapToObj(id -> router.partition("t", name + ":" + id, null, null, null))
                .collect(Collectors.toSet());

    assertThat(partitions.apply("acme")).hasSize(4);
    assertThat(partitions.apply("globex")).hasSize(1);
    assertThat(plan.keepsKeysWhole()).isTrue();
  }

  @Test
  void aKeyThatIsAlreadyAPartIsNotSplitAgain() {
    String spec = "split_part(key, ':', 2) int";

    assertThat(read(spec, read(spec, "acme:42", null), null)).hasToString("42");
  }

  private static Key read(String spec, Object key, Headers headers) {
    return KeyReader.of(KeySpec.parse(spec), Decoding.NONE)
        .read(new RecordView("t", key, null, null, null, headers));
  }
}
