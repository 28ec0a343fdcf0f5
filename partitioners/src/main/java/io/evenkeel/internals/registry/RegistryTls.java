package io.evenkeel.internals.registry;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Turns the {@code schema.registry.ssl.} settings into an HTTP client's TLS settings. */
final class RegistryTls {
  static final String PREFIX = "schema.registry.ssl.";
  static final String HOST_CHECK = "endpoint.identification.algorithm";

  private static final Pattern KNOWN =
      Pattern.compile(
          "(key|trust)store\\.(location|password|type)|truststore\\.certificates|keystore\\.key"
              + "|keystore\\.certificate\\.chain|key\\.password|(key|trust)manager\\.algorithm|protocol"
              + "|enabled\\.protocols|cipher\\.suites|"
              + HOST_CHECK);

  private final SerdeSettings settings;

  private RegistryTls(SerdeSettings settings) {
    this.settings = settings;
  }

  /** Applies the settings. With none, the JVM's own stand. */
  static HttpClient.Builder configure(HttpClient.Builder client, SerdeSettings settings) {
    List<String> names = settings.namesAfter(PREFIX);
    for (String name : names) {
      if (!KNOWN.matcher(name).matches()) {
        throw new ConfigException(
            "Unknown or unsupported setting %s%s. Check its spelling, or remove it."
                .formatted(PREFIX, name));
      }
    }
    if (names.isEmpty()) {
      return client;
    }
    RegistryTls tls = new RegistryTls(settings);
    String part = "truststore";
    try {
      TrustManager[] trust = {tls.trustManager()};
      part = "keystore";
      KeyManager[] keys = tls.keyManagers();
      part = "protocol";
      SSLContext context = SSLContext.getInstance(tls.text("protocol", "TLS"));
      context.init(keys, trust, null);
      SSLParameters enabled = context.getDefaultSSLParameters();
      // An engine refuses the names that this JVM does not know.
      SSLEngine engine = context.createSSLEngine();
      part = "enabled.protocols";
      engine.setEnabledProtocols(tls.list(part, enabled.getProtocols()));
      part = "cipher.suites";
      engine.setEnabledCipherSuites(tls.list(part, enabled.getCipherSuites()));
      return client
          .sslContext(context)
          .sslParameters(
              new SSLParameters(engine.getEnabledCipherSuites(), engine.getEnabledProtocols()));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new ConfigException("Cannot use the " + PREFIX + part + " settings: " + e);
    }
  }

  private TrustManager trustManager() throws IOException, GeneralSecurityException {
    KeyStore store = null;
    String pem = pem("truststore", "truststore.certificates");
    if (pem != null) {
      store = emptyStore();
      for (Certificate certificate : certificates(pem)) {
        store.setCertificateEntry("trusted-" + store.size(), certificate);
      }
    } else if (text("truststore.location") != null) {
      store = load("truststore");
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(
            text("trustmanager.algorithm", TrustManagerFactory.getDefaultAlgorithm()));
    factory.init(store);
    TrustManager manager = factory.getTrustManagers()[0];
    return settings.checksHostName() ? manager : new AnyHost((X509TrustManager) manager);
  }

  private KeyManager @Nullable [] keyManagers() throws IOException, GeneralSecurityException {
    char[] password = text("key.password", text("keystore.password", "")).toCharArray();
    String pem = pem("keystore", "keystore.key");
    KeyStore store;
    if (pem != null) {
      Certificate[] chain = certificates(text("keystore.certificate.chain", pem));
      PrivateKey key = privateKey(pem, password, chain[0].getPublicKey().getAlgorithm());
      store = emptyStore();
      store.setKeyEntry("client", key, password, chain);
    } else if (text("keystore.location") != null) {
      store = load("keystore");
    } else {
      return null;
    }
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(
            text("keymanager.algorithm", KeyManagerFactory.getDefaultAlgorithm()));
    factory.init(store, password);
    return factory.getKeyManagers();
  }

  /** A store's PEM text, from a setting or its file; null if it is of another type. */
  private @Nullable String pem(String store, String inline) throws IOException {
    String location = text(store + ".location");
    return location != null && text(store + ".type", "").equals("PEM")
        ? Files.readString(Path.of(location), UTF_8)
        : text(inline);
  }

  private KeyStore load(String name) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(text(name + ".type", "JKS"));
    String password = text(name + ".password");
    try (InputStream in = Files.newInputStream(Path.of(text(name + ".location", "")))) {
      store.load(in, password == null ? null : password.toCharArray());
    }
    return store;
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static Certificate[] certificates(String pem) throws GeneralSecurityException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<Certificate> certificates = new ArrayList<>();
    for (byte[] block : blocks(pem, "CERTIFICATE")) {
      certificates.add(factory.generateCertificate(new ByteArrayInputStream(block)));
    }
    if (certificates.isEmpty()) {
      throw new CertificateException("the PEM text holds no certificate");
    }
    return certificates.toArray(Certificate[]::new);
  }

  private static PrivateKey privateKey(String pem, char[] password, String algorithm)
      throws IOException, GeneralSecurityException {
    KeyFactory factory = KeyFactory.getInstance(algorithm);
    List<byte[]> plain = blocks(pem, "PRIVATE KEY");
    if (!plain.isEmpty()) {
      return factory.generatePrivate(new PKCS8EncodedKeySpec(plain.get(0)));
    }
    List<byte[]> encrypted = blocks(pem, "ENCRYPTED PRIVATE KEY");
    if (encrypted.isEmpty()) {
      throw new GeneralSecurityException("the PEM text holds no PKCS#8 private key");
    }
    EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(encrypted.get(0));
    // Java 17 names only the family of a PBES2 cipher; its parameters print the member.
    String scheme =
        info.getAlgName().equals("PBES2") ? info.getAlgParameters().toString() : info.getAlgName();
    Cipher cipher = Cipher.getInstance(scheme);
    cipher.init(
        Cipher.DECRYPT_MODE,
        SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(password)),
        info.getAlgParameters());
    return factory.generatePrivate(info.getKeySpec(cipher));
  }

  /** A properties file joins a block's lines, so line breaks are not relied on. */
  private static List<byte[]> blocks(String pem, String label) {
    return Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END")
        .matcher(pem)
        .results()
        .map(block -> Base64.getMimeDecoder().decode(block.group(1).getBytes(US_ASCII)))
        .toList();
  }

  private @Nullable String text(String name) {
    return settings.text(PREFIX + name);
  }

  private String[] list(String name, String[] otherwise) {
    return text(name, String.join(",", otherwise)).split("\\s*,\\s*", -1);
  }

  private String text(String name, String otherwise) {
    return Objects.requireNonNullElse(text(name), otherwise);
  }

  /** Checks the server's chain but not its name, which the HTTP client has no switch for. */
  private static final class AnyHost extends X509ExtendedTrustManager {
    private final X509TrustManager chains;

    AnyHost(X509TrustManager chains) {
      this.chains = chains;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      chains.checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      chains.checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return chains.getAcceptedIssuers();
    }
  }
}
