package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ACME_42;
import static io.evenkeel.avro.Avros.ORDER_KEY;
import static io.evenkeel.avro.StubRegistry.reply;
import static io.evenkeel.avro.StubRegistry.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.Headers;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryCredentialsTest {
  private static final String BASIC = Base64.getEncoder().encodeToString(bytes("ann:s3cr@t"));

  @AutoClose
  private final StubRegistry registry =
      new StubRegistry().on("GET /schemas/ids/8?subject=t-key", schema(ORDER_KEY));

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private String urlWithPassword() {
    return registry.url().replace("//", "//ann:s3cr%40t@");
  }

  private Headers headersSentWith(Object... settings) {
    AvroSerde.forKeys(registry.settings(settings)).deserializer().deserialize("t", ACME_42);
    return registry.requests.get(registry.requests.size() - 1).headers();
  }

  @Test
  void basicCredentialsComeFromTheUrlOrASetting() {
    assertThat(headersSentWith().getFirst("Authorization")).isNull();
    assertThat(headersSentWith("schema.registry.url", urlWithPassword()).getFirst("Authorization"))
        .isEqualTo("Basic " + BASIC);
    assertThat(
            headersSentWith(
                    "basic.auth.credentials.source",
                    "USER_INFO",
                    "schema.registry.basic.auth.user.info",
                    new Password("ann:s3cr@t"))
                .getFirst("Authorization"))
        .isEqualTo("Basic " + BASIC);
  }

  @Test
  void aBearerTokenGoesWithItsClusterAndPool() {
    Headers headers =
        headersSentWith(
            "bearer.auth.credentials.source", "STATIC_TOKEN",
            "bearer.auth.token", "s3cret",
            "bearer.auth.logical.cluster", "lsrc-1",
            "bearer.auth.identity.pool.id", "pool-2");

    assertThat(headers.getFirst("Authorization")).isEqualTo("Bearer s3cret");
    assertThat(headers.getFirst("target-sr-cluster")).isEqualTo("lsrc-1");
    assertThat(headers.getFirst("Confluent-Identity-Pool-Id")).isEqualTo("pool-2");
  }

  @Test
  void refusedCredentialsAreNotMistakenForABadRecord() {
    registry.next(reply(401, "no")).next(reply(403, "no"));
    assertThatThrownBy(this::headersSentWith).isInstanceOf(AuthenticationException.class);
    assertThatThrownBy(this::headersSentWith).isInstanceOf(AuthorizationException.class);
  }

  @Test
  void credentialsDoNotFollowARedirect() {
    try (StubRegistry elsewhere = new StubRegistry()) {
      registry.next(
          exchange -> {
            exchange.getResponseHeaders().set("Location", elsewhere.url());
            reply(307, "moved").handle(exchange);
          });
      assertThatThrownBy(() -> headersSentWith("bearer.auth.token", "s3cret"))
          .hasMessageContaining("HTTP 307");
      assertThat(elsewhere.requests).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 401, 403, 404, 500})
  void noErrorHoldsASecretEvenIfTheServerEchoesIt(int status) {
    registry.next(reply(status, "{\"message\":\"ann:s3cr@t sent Basic " + BASIC + "\"}"));
    Throwable error =
        catchThrowable(
            () -> headersSentWith("schema.registry.url", urlWithPassword(), "max.retries", 0));

    assertThat(printed(error)).contains("HTTP " + status).doesNotContain("s3cr", BASIC);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "schema.registry.url | http://ann:s3cr t@127.0.0.1      | Entry 1",
        "schema.registry.url | http://ann:12/s3cr@127.0.0.1     | Entry 1",
        "schema.registry.url | http://ann:s3cr,t@127.0.0.1      | Entry 1",
        "schema.registry.url | http://127.0.0.1,ann:s3cr@a      | Entry 2",
        "schema.registry.url | http://127.0.0.1?token=s3cr      | Entry 1",
        "bearer.auth.token   | 's3cr\nt'                        | printable ASCII",
        "bearer.auth.credentials.source | STATIC_TOKEN          | bearer.auth.token",
        "basic.auth.credentials.source  | USER_INFO             | basic.auth.user.info"
      })
  void aBadSettingIsRefusedWithoutBeingQuoted(String name, String value, String message) {
    Throwable error = catchThrowable(() -> AvroSerde.forKeys(registry.settings(name, value)));

    assertThat(error).isInstanceOf(ConfigException.class).hasMessageContaining(message);
    assertThat(printed(error)).doesNotContain("s3cr");
  }

  @Test
  void basicAndBearerExcludeEachOther() {
    assertThatThrownBy(
            () -> headersSentWith("basic.auth.user.info", "a:b", "bearer.auth.token", "c"))
        .hasMessageContaining("keep one");
  }

  /** In a JVM of its own, since the level of logging is fixed when a JVM starts. */
  @Test
  void theFullestLogHoldsNoSecret() throws Exception {
    registry.next(reply(503, "{\"message\":\"busy, ann:s3cr@t\"}"));
    Process client =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=trace",
                "-cp",
                System.getProperty("java.class.path"),
                Client.class.getName(),
                urlWithPassword())
            .redirectErrorStream(true)
            .start();
    String log = new String(client.getInputStream().readAllBytes(), UTF_8);

    assertThat(client.waitFor()).as(log).isZero();
    assertThat(log).contains(registry.url(), "retrying").doesNotContain("s3cr", BASIC);
  }

  private static String printed(Throwable error) {
    StringWriter text = new StringWriter();
    error.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  static final class Client {
    public static void main(String[] args) {
      Map<String, Object> settings = Map.of("schema.registry.url", args[0], "retries.wait.ms", 1);
      AvroSerde.forKeys(settings).deserializer().deserialize("t", ACME_42);
    }

    private Client() {}
  }
}
