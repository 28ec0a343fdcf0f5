package io.evenkeel.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalRegistry;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a small application from the packaged jars, with and without an Avro of its own. */
class AllJarIT {
  private static final String ALL_JAR = System.getProperty("all.jar");
  private static final String SPEC = "tenant, order";
  private static final String KAFKA = "org.apache.kafka.common.serialization.Serde";
  private static final String SLF4J = "org.slf4j.Logger";
  private static final String JACKSON = "com.fasterxml.jackson.core.JsonFactory";

  @AutoClose private final LocalRegistry registry = LocalRegistry.start();

  /** Uses no class of Avro's. */
  static final class PlainApplication {
    record Order(String tenant, long order) {}

    public static void main(String[] args) {
      KeySpec spec = KeySpec.parse(SPEC);
      print("java", KeyReader.of(spec, Decoding.NONE), new Order("acme", 42));
      AvroSerde<Object> serde;
      try {
        serde = AvroSerde.forKeys(Map.of("schema.registry.url", args[0]));
      } catch (ConfigException e) {
        System.out.println(e.getMessage());
        return;
      }
      byte[] frame = HexFormat.of().parseHex(args[1]);
      Object record = serde.deserializer().deserialize("t", frame);
      KeyReader reader =
          KeyReader.of(spec, Decoding.NONE.withKeyDeserializer(serde.deserializer()));
      System.out.println("class " + record.getClass().getPackageName());
      print("frame", reader, frame);
      print("decoded", reader, record);
      print("written", reader, serde.serializer().serialize("t", record));
    }

    static void print(String what, KeyReader reader, Object key) {
      System.out.println(what + " " + KeyHash.SQL.hash(reader.read("t", key, null, null, null)));
    }

    private PlainApplication() {}
  }

  static final class AvroApplication {
    public static void main(String[] args) {
      PlainApplication.main(args);
      GenericRecord own = Avros.record(Avros.ORDER_KEY, "acme", 42L);
      AvroSerde<GenericRecord> serde = AvroSerde.forKeys(Map.of("schema.registry.url", args[0]));
      GenericRecord back =
          serde.deserializer().deserialize("t", serde.serializer().serialize("t", own));
      PlainApplication.print("own", KeyReader.of(KeySpec.parse(SPEC), Decoding.NONE), own);
      System.out.println("equal " + own.equals(back));
    }

    private AvroApplication() {}
  }

  private static String line(String what) {
    return what + " " + KeyHash.SQL.hash(Key.of(KeySpec.parse(SPEC), "acme", 42L));
  }

  @Test
  void withNoAvroTheBundledOneServes() throws Exception {
    assertThat(run(PlainApplication.class, ALL_JAR, KAFKA, SLF4J))
        .contains(line("java"), line("frame"), line("decoded"), line("written"))
        .contains("class io.evenkeel.shaded.avro.generic");
  }

  static List<String> avros() {
    return List.of("org.apache.avro.Schema", System.getProperty("oldest.avro.jar"));
  }

  @ParameterizedTest
  @MethodSource("avros")
  void anApplicationsOwnRecordsAreTakenAndGiven(String avro) throws Exception {
    List<String> output =
        run(
            AvroApplication.class,
            ALL_JAR,
            KAFKA,
            SLF4J,
            JACKSON,
            avro,
            "com.fasterxml.jackson.databind.JsonNode",
            "com.fasterxml.jackson.annotation.JsonValue");

    assertThat(output)
        .contains(line("frame"), line("decoded"), line("written"), line("own"))
        .contains("class org.apache.avro.generic", "equal true");
  }

  @Test
  void thePlainJarReadsOtherKeysWithNoAvroAndSaysWhatTheSerdeLacks() throws Exception {
    assertThat(
            run(PlainApplication.class, ALL_JAR.replace("-all.jar", ".jar"), KAFKA, SLF4J, JACKSON))
        .contains(line("java"))
        .anyMatch(line -> line.startsWith("Avro is not on the class path"));
  }

  @Test
  void nothingInTheJarCanClashWithAnotherLibrary() throws IOException {
    try (JarFile jar = new JarFile(ALL_JAR)) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> !name.endsWith("/")))
          .contains("META-INF/LICENSE", "META-INF/NOTICE")
          .filteredOn(
              name -> !name.startsWith("META-INF/") || name.matches(".*(services/.*|class)"))
          .allMatch(name -> name.matches("(META-INF/services/)?io.evenkeel.*"));
    }
  }

  /** Each library is named by its jar, or by one of its classes. */
  private List<String> run(Class<?> application, String jar, String... libraries) throws Exception {
    List<String> classPath = new ArrayList<>(List.of(jar, locationOf(application)));
    for (String library : libraries) {
      classPath.add(library.endsWith(".jar") ? library : locationOf(Class.forName(library)));
    }
    byte[] frame =
        AvroSerde.forKeys(registry.serdeConfig())
            .serializer()
            .serialize("t", Avros.record(Avros.ORDER_KEY, "acme", 42L));
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                String.join(File.pathSeparator, classPath),
                application.getName(),
                registry.url(),
                HexFormat.of().formatHex(frame))
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }

  private static String locationOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
