package io.evenkeel.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.resource.ResourcePattern;

/**
 * A {@link LocalKafka} that clients reach only over TLS with a SASL login, and where a user may do
 * nothing but what it has been granted. Its certificate and passwords are made at each start.
 */
public final class SecureKafka implements AutoCloseable {
  private static final String ADMIN = "admin";
  private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule";

  private final String password = UUID.randomUUID().toString();
  private final Path keyStore;
  private final LocalKafka broker;
  private final Admin admin;

  private SecureKafka(List<String> users) throws IOException, InterruptedException {
    keyStore = Files.createTempDirectory("evenkeel-tls-").resolve("broker.p12");
    createCertificate();
    String accounts =
        Stream.concat(Stream.of(ADMIN), users.stream())
            .map(user -> " user_%s=\"%s\"".formatted(user, password))
            .collect(Collectors.joining());
    Map<String, String> settings = new HashMap<>();
    settings.put(
        "listener.security.protocol.map",
        "CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT");
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put(
        "listener.name.client.plain.sasl.jaas.config", LOGIN + " required" + accounts + ";");
    settings.put("ssl.keystore.type", "PKCS12");
    settings.put("ssl.keystore.location", keyStore.toString());
    settings.put("ssl.keystore.password", password);
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    // The node is anonymous on the listeners over which it talks to itself.
    settings.put("super.users", "User:ANONYMOUS;User:" + ADMIN);
    broker = LocalKafka.start(1, settings, login(ADMIN));
    admin = Admin.create(broker.clientConfig());
  }

  /** Starts a broker that knows these users. */
  public static SecureKafka start(List<String> users) {
    try {
      return new SecureKafka(users);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** The broker. Its {@link LocalKafka#clientConfig} logs in as a user who may do anything. */
  public LocalKafka broker() {
    return broker;
  }

  /** A new map of client settings that log in as this user. */
  public Map<String, Object> clientConfig(String user) {
    Map<String, Object> config = broker.clientConfig();
    config.putAll(login(user));
    return config;
  }

  /** Allows a user these operations, and returns once the broker knows. */
  public void grant(String user, ResourcePattern resource, AclOperation... operations) {
    List<AclBinding> acls =
        Arrays.stream(operations)
            .map(op -> new AccessControlEntry("User:" + user, "*", op, AclPermissionType.ALLOW))
            .map(entry -> new AclBinding(resource, entry))
            .toList();
    Topics.join(admin.createAcls(acls).all());
    for (AclBinding acl : acls) {
      while (Topics.join(admin.describeAcls(acl.toFilter()).values()).isEmpty()) {
        LockSupport.parkNanos(Topics.PAUSE_NANOS);
      }
    }
  }

  @Override
  public void close() {
    admin.close();
    broker.close();
    try {
      Files.delete(keyStore);
      Files.delete(keyStore.getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, String> login(String user) {
    Map<String, String> settings = new HashMap<>();
    settings.put("security.protocol", "SASL_SSL");
    settings.put("sasl.mechanism", "PLAIN");
    settings.put(
        "sasl.jaas.config",
        "%s required username=\"%s\" password=\"%s\";".formatted(LOGIN, user, password));
    settings.put("ssl.truststore.type", "PKCS12");
    settings.put("ssl.truststore.location", keyStore.toString());
    settings.put("ssl.truststore.password", password);
    return settings;
  }

  /** The JDK has no public API that signs a certificate, but it has a tool. */
  private void createCertificate() throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-validity", "2"));
    command.addAll(List.of("-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1"));
    command.addAll(List.of("-keystore", keyStore.toString(), "-storepass", password));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.waitFor() != 0) {
      throw new IOException("keytool could not make a certificate: " + output);
    }
  }
}
