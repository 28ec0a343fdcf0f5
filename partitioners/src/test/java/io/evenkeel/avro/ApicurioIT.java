package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ORDER_KEY;
import static io.evenkeel.avro.Avros.hex;
import static io.evenkeel.avro.Avros.record;
import static io.evenkeel.avro.Avros.recordSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The serde against a real registry, whose jar the build unpacks. */
class ApicurioIT {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final GenericRecord ACME = record(ORDER_KEY, "acme", 42L);

  private static Process server;
  private static String url;

  private final Serializer<Object> writer = Avros.keySerializer(Map.of("schema.registry.url", url));
  private final Deserializer<Object> reader =
      Avros.keyDeserializer(Map.of("schema.registry.url", url));

  @BeforeAll
  static void start() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    url = "http://127.0.0.1:" + port + "/apis/ccompat/v6";
    Path jar = Path.of(System.getProperty("apicurio.jar"));
    Path log = jar.resolveSibling("server.log");
    server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                jar.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await("Apicurio, which logs to " + log)
        .atMost(Duration.ofMinutes(3))
        .failFast(() -> !server.isAlive())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> send("GET", "/subjects", "") == 200);
  }

  @AfterAll
  static void stop() throws InterruptedException {
    server.destroyForcibly().waitFor();
  }

  private static int send(String method, String path, String json) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(json))
            .build();
    return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
  }

  private static Serializer<Object> notRegistering(boolean latest) {
    return Avros.keySerializer(
        Map.of(
            "schema.registry.url", url,
            "auto.register.schemas", false,
            "use.latest.version", latest));
  }

  @Test
  void recordsAndPrimitivesComeBack() {
    List<Object> keys = List.of(ACME, "acme", 7, 7L, 1.5f, 1.5, true, hex("010203"));
    for (Object key : keys) {
      String topic = "all-" + key.getClass().getSimpleName().replace("[]", "s");
      assertThat(reader.deserialize(topic, writer.serialize(topic, key))).isEqualTo(key);
    }
  }

  @Test
  void withoutRegisteringOnlyAKnownSchemaIsWritten() {
    assertThatThrownBy(() -> notRegistering(false).serialize("known", ACME))
        .isInstanceOf(SerializationException.class);

    byte[] frame = writer.serialize("known", ACME);
    assertThat(notRegistering(false).serialize("known", ACME)).isEqualTo(frame);
  }

  @Test
  void aSchemaWithAReferenceIsWrittenAndRead() throws Exception {
    writer.serialize("orders", ACME);
    String referring =
        StubRegistry.schema(
            "{\"type\":\"record\",\"name\":\"Line\","
                + "\"fields\":[{\"name\":\"order\",\"type\":\"OrderKey\"}]}",
            "'references':[{'name':'OrderKey','subject':'orders-key','version':1}]");
    assertThat(send("POST", "/subjects/lines-key/versions", referring)).isEqualTo(200);
    GenericRecord line = record(recordSchema("Line", "order:" + ORDER_KEY), ACME);

    byte[] frame = notRegistering(true).serialize("lines", line);
    assertThat(reader.deserialize("lines", frame)).isEqualTo(line);
  }

  @Test
  void anIncompatibleSchemaIsRefused() throws Exception {
    writer.serialize("strict", ACME);
    assertThat(send("PUT", "/config/strict-key", "{\"compatibility\":\"BACKWARD\"}"))
        .isEqualTo(200);
    Schema other = recordSchema("OrderKey", "region:'string'");

    assertThatThrownBy(() -> writer.serialize("strict", record(other, "eu")))
        .isInstanceOf(SerializationException.class)
        .hasStackTraceContaining("409");
  }

  @Test
  void anUnknownIdOrATruncatedFrameIsAnError() {
    byte[] frame = writer.serialize("bad", ACME);

    assertThatThrownBy(() -> reader.deserialize("bad", hex("00 00003039 00")))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining("12345");
    assertThatThrownBy(() -> reader.deserialize("bad", Arrays.copyOf(frame, frame.length - 2)))
        .isInstanceOf(SerializationException.class);
  }
}
