package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ACME_42;
import static io.evenkeel.avro.Avros.ORDER_KEY;
import static io.evenkeel.avro.Avros.hex;
import static io.evenkeel.avro.Avros.record;
import static io.evenkeel.avro.StubRegistry.reply;
import static io.evenkeel.avro.StubRegistry.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryTest {
  private static final String FETCH = "GET /schemas/ids/8?subject=t-key";
  private static final GenericRecord ACME = record(ORDER_KEY, "acme", 42L);

  @AutoClose private final StubRegistry registry = new StubRegistry().on(FETCH, schema(ORDER_KEY));

  private Serializer<Object> writer(Object... settings) {
    return AvroSerde.forKeys(registry.settings(settings)).serializer();
  }

  private Deserializer<Object> reader(Object... settings) {
    return AvroSerde.forKeys(registry.settings(settings)).deserializer();
  }

  @Test
  void threadsThatMeetANewSchemaTogetherFetchItOnce() throws InterruptedException {
    CompletableFuture<Void> allWaiting = new CompletableFuture<>();
    registry.next(
        exchange -> {
          allWaiting.join();
          reply(200, schema(ORDER_KEY)).handle(exchange);
        });
    Deserializer<Object> reader = reader();
    List<Thread> threads =
        Stream.generate(() -> new Thread(() -> reader.deserialize("t", ACME_42))).limit(4).toList();
    threads.forEach(Thread::start);
    await().until(() -> threads.stream().allMatch(t -> t.getState().name().endsWith("WAITING")));
    allWaiting.complete(null);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(reader.deserialize("t", ACME_42)).isEqualTo(ACME);
    assertThat(registry.lines()).containsExactly(FETCH);
  }

  @Test
  void aSchemaIsRegisteredOnceHoweverOftenItIsParsed() {
    registry.on("POST /subjects/t-key/versions", "{\"id\":8,\"unknown\":{\"id\":9}}");
    Serializer<Object> writer = writer();

    assertThat(writer.serialize("t", ACME)).isEqualTo(ACME_42);
    assertThat(writer.serialize("t", record(Avros.schema(ORDER_KEY.toString()), "acme", 42L)))
        .isEqualTo(ACME_42);
    assertThat(registry.requests).extracting("body").containsExactly(schema(ORDER_KEY));
  }

  @ParameterizedTest
  @CsvSource({
    "auto.register.schemas, false, /subjects/t-key",
    "normalize.schemas, true, /subjects/t-key/versions?normalize=true",
    "key.subject.name.strategy, a.b.RecordNameStrategy, /subjects/OrderKey/versions",
    "key.subject.name.strategy, TopicRecordNameStrategy, /subjects/t-OrderKey/versions"
  })
  void settingsChooseWhereASchemaIsPosted(String name, String value, String path) {
    registry.on("POST " + path, "{\"id\":8}");
    assertThat(writer(name, value).serialize("t", ACME)).isEqualTo(ACME_42);
  }

  @Test
  void oneIdMayMeanDifferentSchemasInTheContextsOfTwoTopics() {
    registry.on("GET /schemas/ids/8?subject=u-key", schema("\"bytes\""));
    Deserializer<Object> reader = reader();

    assertThat(reader.deserialize("t", ACME_42)).isEqualTo(ACME);
    assertThat(reader.deserialize("u", ACME_42)).isEqualTo(hex("08 61636d65 54"));
  }

  @Test
  void aUrlMayEndInAContext() {
    registry.on("GET /contexts/.eu/schemas/ids/8?subject=t-key", schema("\"bytes\""));
    Deserializer<Object> reader = reader("schema.registry.url", registry.url() + "/contexts/.eu/");
    assertThat(reader.deserialize("t", ACME_42)).isInstanceOf(byte[].class);
  }

  @Test
  void referencesAreFetchedOnceEachInTheirParentsContext() {
    String pair = "{'type':'record','name':'%s','fields':[%s]}";
    String tenant = pair.formatted("Tenant", "{'name':'name','type':'string'}");
    String account = pair.formatted("Account", "{'name':'tenant','type':'Tenant'}");
    String key = pair.formatted("K", "{'name':'a','type':'Account'},{'name':'t','type':'Tenant'}");
    registry
        .on(
            FETCH,
            schema(
                key.replace('\'', '"'),
                "'references':[{'name':'Account','subject':':.eu:a b','version':2},"
                    + "{'name':'Tenant','subject':':.eu:x/t','version':1}]"))
        .on(
            "GET /subjects/%3A.eu%3Aa%20b/versions/2?deleted=true",
            schema(account.replace('\'', '"'), "'references':[{'subject':'x/t','version':1}]"))
        .on(
            "GET /subjects/%3A.eu%3Ax%2Ft/versions/1?deleted=true",
            schema(tenant.replace('\'', '"'), "'references':null", "'ruleSet':null"));

    assertThat(reader().deserialize("t", hex("00 00000008 0261 0262")))
        .hasToString("{\"a\": {\"tenant\": {\"name\": \"a\"}}, \"t\": {\"name\": \"b\"}}");
    assertThat(registry.requests).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'schemaType':'PROTOBUF'                                            | PROTOBUF, not Avro
          'ruleSet':{'domainRules':[{'kind':'TRANSFORM','tags':['PII']}]}    | runs no rules
          'ruleSet':{'encodingRules':[{'params':{},'kind':'TRANSFORM'}]}     | runs no rules
          """)
  void aSchemaWhoseDataWouldBeMisreadIsRefused(String field, String message) {
    registry
        .on(FETCH, schema(ORDER_KEY, field))
        .on("POST /subjects/t-key/versions", schema(ORDER_KEY, field, "'id':8"));
    assertThatThrownBy(() -> reader().deserialize("t", ACME_42)).hasMessageContaining(message);
    assertThatThrownBy(() -> writer().serialize("t", ACME)).hasMessageContaining(message);
  }

  @Test
  void rulesThatLeaveTheBytesAloneAreNoObstacle() {
    String rules =
        "'ruleSet':{'migrationRules':[{'kind':'TRANSFORM'}],"
            + "'domainRules':[{'kind':'CONDITION'},{'kind':'TRANSFORM','disabled':true}]}";
    registry.on(FETCH, schema(ORDER_KEY, rules));
    assertThat(reader().deserialize("t", ACME_42)).isEqualTo(ACME);
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 429, 500, 502, 503, 504})
  void passingTroubleIsRetried(int status) {
    registry.next(reply(status, "<html>")).next(exchange -> {});
    assertThat(reader().deserialize("t", ACME_42)).isEqualTo(ACME);
    assertThat(registry.requests).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "404, does not have schema id 8 (HTTP 404: no way)",
    "422, refused schema id 8 (HTTP 422: no way)",
    "302, refused schema id 8 (HTTP 302: no way)"
  })
  void aRefusalIsFinalButNotRemembered(int status, String message) {
    registry.next(reply(status, "{\"error_code\":1,\"message\":\"no\\n\\u001bway\"}"));
    Deserializer<Object> reader = reader();

    assertThatThrownBy(() -> reader.deserialize("t", ACME_42))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining(message);
    assertThat(registry.requests).hasSize(1);
    assertThat(reader.deserialize("t", ACME_42)).isEqualTo(ACME);
  }

  @Test
  void afterFailoverTheUrlThatAnsweredIsAskedFirst() {
    registry.on("GET /schemas/ids/8?subject=u-key", schema(ORDER_KEY));
    try (StubRegistry failing = new StubRegistry()) {
      failing.next(reply(503, "busy")).next(reply(503, "busy"));
      Deserializer<Object> reader =
          reader(
              "schema.registry.url",
              List.of(failing.url(), registry.url()),
              "schema.registry.max.retries",
              "1");

      assertThat(reader.deserialize("t", ACME_42)).isEqualTo(ACME);
      assertThat(reader.deserialize("u", ACME_42)).isEqualTo(ACME);
      assertThat(failing.requests).hasSize(2);
    }
  }

  @Test
  void aRegistryThatIsDownIsNamedAndKnownSchemasStillWork() {
    Deserializer<Object> reader = reader();
    reader.deserialize("t", ACME_42);
    String url = registry.url();
    registry.close();

    assertThat(reader.deserialize("t", ACME_42)).isEqualTo(ACME);
    assertThatThrownBy(() -> reader.deserialize("t", hex("00 00000009 00")))
        .isInstanceOf(TimeoutException.class)
        .hasMessageContainingAll("Cannot reach the schema registry for schema id 9", url);
  }

  @Test
  void anAnswerThatStallsMidwayTimesOut() {
    CompletableFuture<Void> over = new CompletableFuture<>();
    registry.next(
        exchange -> {
          exchange.sendResponseHeaders(200, 100);
          exchange.getResponseBody().flush();
          over.join();
        });
    Deserializer<Object> reader = reader("http.read.timeout.ms", 200, "max.retries", 0);
    try {
      assertThatThrownBy(() -> reader.deserialize("t", ACME_42))
          .isInstanceOf(TimeoutException.class)
          .hasMessageContaining("no answer within 200 ms");
    } finally {
      over.complete(null);
    }
  }

  @Test
  void aWebPageIsNotTakenForARegistry() {
    registry.next(reply(200, "<html>Sign in</html>"));
    assertThatThrownBy(() -> reader().deserialize("t", ACME_42))
        .hasMessageContaining("not a registry's JSON");
  }
}
