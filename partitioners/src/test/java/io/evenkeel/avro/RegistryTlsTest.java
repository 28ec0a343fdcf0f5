package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ACME_42;
import static io.evenkeel.avro.Avros.ORDER_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server wants a client certificate. One self-signed key, for 127.0.0.1, serves both ends. */
class RegistryTlsTest {
  private static final String PASSWORD = "s3cret-store";

  @TempDir private static Path folder;
  @AutoClose private static StubRegistry registry;
  private static String store;
  private static String certificate;
  private static byte[] key;

  @BeforeAll
  static void start() throws Exception {
    store = folder.resolve("store.p12").toString();
    ProcessBuilder keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-alias",
            "me",
            "-keyalg",
            "EC",
            "-dname",
            "CN=registry",
            "-ext",
            "san=ip:127.0.0.1",
            "-keystore",
            store,
            "-storepass",
            PASSWORD);
    assertThat(keytool.start().waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(Path.of(store).toFile(), PASSWORD.toCharArray());
    certificate = pem("CERTIFICATE", keys.getCertificate("me").getEncoded());
    key = keys.getKey("me", PASSWORD.toCharArray()).getEncoded();

    KeyManagerFactory identity = KeyManagerFactory.getInstance("PKIX");
    identity.init(keys, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
    registry =
        new StubRegistry(
            new HttpsConfigurator(context) {
              @Override
              public void configure(HttpsParameters connection) {
                SSLParameters parameters = context.getDefaultSSLParameters();
                parameters.setNeedClientAuth(true);
                connection.setSSLParameters(parameters);
              }
            });
    registry.on("GET /schemas/ids/8?subject=t-key", StubRegistry.schema(ORDER_KEY));
  }

  private static String pem(String label, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(content), label);
  }

  private static Map<String, String> stores(String... changes) {
    Map<String, String> tls = new HashMap<>();
    for (String name : new String[] {"keystore", "truststore"}) {
      tls.put(name + ".location", store);
      tls.put(name + ".password", PASSWORD);
    }
    for (int i = 0; i < changes.length; i += 2) {
      tls.put(changes[i], changes[i + 1]);
    }
    return tls;
  }

  private static Object read(String host, Map<String, String> tls) {
    Map<String, Object> settings =
        registry.settings(
            "schema.registry.url", registry.url().replace("127.0.0.1", host), "max.retries", 0);
    tls.forEach((name, value) -> settings.put("schema.registry.ssl." + name, value));
    return AvroSerde.forKeys(settings).deserializer().deserialize("t", ACME_42);
  }

  private static void assertReads(String host, Map<String, String> tls) {
    assertThat(read(host, tls)).isEqualTo(Avros.record(ORDER_KEY, "acme", 42L));
  }

  @Test
  void keyStoresOnDiskWork() {
    assertReads("127.0.0.1", stores());
  }

  @Test
  void pemInSettingsWorksWithItsLinesJoined() {
    assertReads(
        "127.0.0.1",
        Map.of(
            "truststore.certificates", certificate.replaceAll("\\s*\n", " "),
            "keystore.certificate.chain", certificate,
            "keystore.key", pem("PRIVATE KEY", key)));
  }

  @Test
  void aPemFileWithAnEncryptedKeyWorks() throws Exception {
    String scheme = "PBEWithSHA1AndDESede";
    Cipher cipher = Cipher.getInstance(scheme);
    cipher.init(
        Cipher.ENCRYPT_MODE,
        SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec("k3y".toCharArray())));
    byte[] sealed =
        new EncryptedPrivateKeyInfo(cipher.getParameters(), cipher.doFinal(key)).getEncoded();
    Path file = folder.resolve("client.pem");
    Files.writeString(file, pem("ENCRYPTED PRIVATE KEY", sealed) + certificate);

    assertReads(
        "127.0.0.1",
        Map.of(
            "truststore.type", "PEM",
            "truststore.location", file.toString(),
            "keystore.type", "PEM",
            "keystore.location", file.toString(),
            "key.password", "k3y"));
  }

  @Test
  void theHostNameIsCheckedUnlessThatIsSwitchedOff() {
    assertThatThrownBy(() -> read("localhost", stores())).hasMessageContaining("No name matching");
    assertReads("localhost", stores("endpoint.identification.algorithm", ""));
    assertReads("localhost", stores("endpoint.identification.algorithm", "none"));
  }

  @Test
  void anUnknownCertificateIsRefusedWithOrWithoutTheHostCheck() {
    for (String check : new String[] {"https", ""}) {
      Map<String, String> tls =
          stores("truststore.location", null, "endpoint.identification.algorithm", check);
      assertThatThrownBy(() -> read("127.0.0.1", tls)).hasMessageContaining("certification path");
    }
  }

  @Test
  void theServerTurnsAwayAClientWithNoCertificate() {
    assertThatThrownBy(() -> read("127.0.0.1", stores("keystore.location", null)))
        .hasMessageContaining("Cannot reach the schema registry");
  }

  @Test
  void aWrongPasswordFailsAtOnceAndIsNotQuoted() {
    assertThatThrownBy(() -> read("127.0.0.1", stores("keystore.password", "s3cret-typo")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("schema.registry.ssl.keystore")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void onlyTheEnabledProtocolsAndCipherSuitesAreOffered() {
    String forRsaKeys = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256";
    String forEcKeys = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";

    assertReads(
        "127.0.0.1", stores("enabled.protocols", "TLSv1.2, TLSv1.3", "cipher.suites", forEcKeys));
    assertThatThrownBy(() -> read("127.0.0.1", stores("cipher.suites", forRsaKeys)))
        .hasMessageContaining("Cannot reach the schema registry");
    // TLS 1.3 has suites of its own.
    assertThatThrownBy(
            () ->
                read(
                    "127.0.0.1",
                    stores("enabled.protocols", "TLSv1.3", "cipher.suites", forEcKeys)))
        .hasMessageContaining("Cannot reach the schema registry");
  }

  @ParameterizedTest
  @CsvSource({
    "truststore.locaton, /nowhere",
    "provider, BC",
    "enabled.protocols, TLSv9",
    "cipher.suites, ROT13",
    "trustmanager.algorithm, none"
  })
  void aSettingThatCannotBeHonouredIsRefusedByName(String name, String value) {
    assertThatThrownBy(() -> read("127.0.0.1", stores(name, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("schema.registry.ssl." + name.replace("manager.algorithm", "store"));
  }
}
