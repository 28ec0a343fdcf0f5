package io.evenkeel.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanJsonTest {
  @Test
  void everyPlanSurvivesARoundTrip() {
    RandomPlans random = new RandomPlans(3);
    for (int round = 0; round < 400; round++) {
      Plan plan = random.plan();
      Plan read = Plan.fromJson(plan.toJson());

      assertThat(read).isEqualTo(plan).hasSameHashCodeAs(plan);
      assertThat(read.toJson()).isEqualTo(plan.toJson());
    }
  }

  @Test
  void nestedKeysSurviveARoundTrip() {
    KeySpec spec = KeySpec.parse("s struct<a:string,b:array<double>>");
    Key key = Key.of(spec, Map.of("a", "x", "b", Arrays.asList(0.1, null)));
    Plan plan = Plan.hash(KeyHash.SQL, spec, 2).withRule(Rule.pin(key, 1));

    assertThat(Plan.fromJson(plan.toJson())).isEqualTo(plan);
  }

  @Test
  void anyTextGivesAPlanOrAClearError() {
    RandomPlans plans = new RandomPlans(4);
    Random random = new Random(4);
    List<String> noise =
        List.of("", "null", "-1", "1e99", "[]", "{}", "\"", ",", "99999999999", "[[", "true", "\\");
    int refused = 0;
    for (int round = 0; round < 200; round++) {
      String json = plans.plan().toJson();
      for (int i = 0; i < 40; i++) {
        int from =
            random.nextInt(random.nextBoolean() ? json.length() : Math.min(120, json.length()));
        int to = Math.min(json.length(), from + random.nextInt(8));
        try {
          Plan plan =
              Plan.fromJson(
                  json.substring(0, from)
                      + noise.get(random.nextInt(noise.size()))
                      + json.substring(to));
          assertThat(Plan.fromJson(plan.toJson())).isEqualTo(plan.router().plan());
        } catch (PlanException e) {
          assertThat(e.getMessage()).isNotBlank().doesNotContain("java.lang.Null", "com.fasterxml");
          refused++;
        }
      }
    }
    assertThat(refused).isBetween(4000, 7999);
  }

  @Test
  void aStoredRangePlanOfFormat1PlacesAsItAlwaysDid() throws IOException {
    Plan plan = stored("format-1-range.json");

    assertThat(
            Stream.<List<String>>of(
                    Arrays.asList(null, null),
                    Arrays.asList("ATL", null),
                    List.of("DFW", "2001-01-02"),
                    List.of("DFW", "2001-01-01"),
                    List.of("DFW", "2000-12-31"),
                    List.of("ORD", "2001-02-03T04:05:06.000007Z"),
                    List.of("ORD", "2001-02-03T04:05:06.000006Z"))
                .map(cells -> plan.router().partition(Key.parse(plan.keySpec(), cells))))
        .containsExactly(0, 0, 1, 2, 3, 3, 4);
  }

  @Test
  void aStoredHashPlanOfFormat1PlacesAsItAlwaysDid() throws IOException {
    Router router = stored("format-1-hash.json").router();

    assertThat(
            Stream.of("globex", "initech", "a", "b", "c", "d", "e").map(t -> place(router, t, 0)))
        .containsExactly(3, 1, 0, 0, 2, 1, 2);
    assertThat(Stream.of(1, 2, 3, 4, 5, 6).map(order -> place(router, "acme", order)))
        .containsExactly(0, 2, 0, 0, 0, 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"format\": 1 | \"format\": 3 | Upgrade Evenkeel",
        "\"subKey\" | \"subkey\" | unknown field \"subkey\"",
        "\"partitions\": 4 | \"partitions\": 3 | names partition 3",
        "\"partitions\": 4 | \"partitions\": 2000000000 | 1 to 65536 partitions",
        "\"kafka\" | \"java.lang.Runtime\" | There is no hash",
        "0,1,2,0 | 0,1,3,0 | other keys use too",
        "initech | acme | two rules",
        "[3,1] | [3,0] | positive weight",
        "tenant string | tenant | needs a type",
        "tenant string | tenant int | expects int"
      })
  void namesWhatIsWrong(String good, String bad, String message) throws IOException {
    String json = stored("format-1-hash.json").toJson().replace(good, bad);

    assertThatThrownBy(() -> Plan.fromJson(json))
        .isInstanceOf(PlanException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesAPlanOverTheSizeLimit() {
    assertThatThrownBy(() -> Plan.fromJson(" ".repeat(Plan.MAX_JSON_BYTES + 1)))
        .hasMessageContaining("over the limit of 8388608 bytes");
  }

  @Test
  void readsAFileAsWindowsSavesIt(@TempDir Path folder) throws IOException {
    Plan plan = stored("format-1-range.json");
    Path file = folder.resolve("plan.json");
    Files.writeString(file, "\uFEFF" + plan.toJson().replace("\n", "\r\n"));

    assertThat(Plan.read(file)).isEqualTo(plan);
  }

  private static int place(Router router, String tenant, int order) {
    return router.partition("t", Map.of("tenant", tenant, "order", order), null, null, null);
  }

  private static Plan stored(String name) throws IOException {
    try (InputStream in = PlanJsonTest.class.getResourceAsStream(name)) {
      String json = new String(in.readAllBytes(), UTF_8);
      Plan plan = Plan.fromJson(json);
      assertThat(plan.toJson()).isEqualTo(json);
      return plan;
    }
  }
}
