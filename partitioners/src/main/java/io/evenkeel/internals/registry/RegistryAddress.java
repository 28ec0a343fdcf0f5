package io.evenkeel.internals.registry;

import static io.evenkeel.internals.registry.SerdeSettings.BASIC_SOURCE;
import static io.evenkeel.internals.registry.SerdeSettings.BEARER_SOURCE;
import static io.evenkeel.internals.registry.SerdeSettings.IDENTITY_POOL;
import static io.evenkeel.internals.registry.SerdeSettings.LOGICAL_CLUSTER;
import static io.evenkeel.internals.registry.SerdeSettings.TOKEN;
import static io.evenkeel.internals.registry.SerdeSettings.URL;
import static io.evenkeel.internals.registry.SerdeSettings.USER_INFO;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** One URL of the registry and the credentials that go to it. It prints without them. */
final class RegistryAddress {
  private static final int LONGEST_QUOTE = 1000;

  private final String base;
  private final Map<String, String> headers = new LinkedHashMap<>();
  private final List<String> secrets = new ArrayList<>();

  private RegistryAddress(URI url, SerdeSettings settings) {
    String port = url.getPort() < 0 ? "" : ":" + url.getPort();
    String path = url.getRawPath().replaceAll("/+$", "");
    this.base = url.getScheme() + "://" + url.getHost() + port + path;

    String userInfo = userInfo(url, settings);
    String token = token(settings);
    if (userInfo != null && token != null) {
      throw new ConfigException(
          "Both basic and bearer authentication are set for the schema registry; keep one.");
    }
    if (userInfo != null) {
      String encoded = Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
      headers.put("Authorization", "Basic " + encoded);
      secrets.addAll(List.of(encoded, userInfo.substring(userInfo.indexOf(':') + 1)));
    } else if (token != null) {
      putHeader("Authorization", TOKEN, "Bearer " + token);
      putHeader("target-sr-cluster", LOGICAL_CLUSTER, settings.text(LOGICAL_CLUSTER));
      putHeader("Confluent-Identity-Pool-Id", IDENTITY_POOL, settings.text(IDENTITY_POOL));
      secrets.add(token);
    }
    secrets.removeIf(String::isEmpty);
  }

  /** The addresses in {@code schema.registry.url}, in order. */
  static List<RegistryAddress> all(SerdeSettings settings) {
    List<RegistryAddress> addresses = new ArrayList<>();
    for (String url : settings.urls()) {
      addresses.add(new RegistryAddress(parse(url, addresses.size() + 1), settings));
    }
    return List.copyOf(addresses);
  }

  /** The error quotes nothing, since a URL that does not parse may hold a password anywhere. */
  private static URI parse(String text, int position) {
    URI url;
    try {
      url = new URI(text);
    } catch (URISyntaxException e) {
      url = URI.create("");
    }
    boolean web = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
    if (!web
        || url.getHost() == null
        || url.getPort() > 65535
        || url.getRawPath().contains("@")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw new ConfigException(
          ("Entry %d of %s is not of the form http[s]://[user:password@]host[:port][/path]. A host"
                  + " name has no underscore, and special characters in a password are"
                  + " percent-encoded.")
              .formatted(position, URL));
    }
    return url;
  }

  private static @Nullable String userInfo(URI url, SerdeSettings settings) {
    String source = settings.text(BASIC_SOURCE);
    String given = settings.text(USER_INFO);
    if (source == null) {
      return given == null ? url.getUserInfo() : given;
    }
    return switch (source) {
      case "URL" -> url.getUserInfo();
      case "USER_INFO" -> required(given, USER_INFO, BASIC_SOURCE);
      default -> throw unsupported(BASIC_SOURCE, source, "URL or USER_INFO");
    };
  }

  private static @Nullable String token(SerdeSettings settings) {
    String source = settings.text(BEARER_SOURCE);
    if (source == null) {
      return settings.text(TOKEN);
    }
    if (!source.equals("STATIC_TOKEN")) {
      throw unsupported(BEARER_SOURCE, source, "STATIC_TOKEN");
    }
    return required(settings.text(TOKEN), TOKEN, BEARER_SOURCE);
  }

  private static String required(@Nullable String value, String name, String source) {
    if (value == null) {
      throw new ConfigException(source + " calls for " + name + ", which is not set.");
    }
    return value;
  }

  private static ConfigException unsupported(String name, String value, String supported) {
    return new ConfigException(name, value, "use " + supported + ", or Confluent's own serde.");
  }

  /** Checked here because the HTTP client's own complaint would quote the value. */
  private void putHeader(String header, String setting, @Nullable String value) {
    if (value != null) {
      if (!value.matches("\\p{Print}*")) {
        throw new ConfigException(setting + " may hold only printable ASCII characters.");
      }
      headers.put(header, value);
    }
  }

  HttpRequest.Builder request(String path) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path));
    headers.forEach(request::header);
    return request;
  }

  /** What a server said, as one short line that is safe to log even if it echoes the request. */
  String withoutSecrets(String text) {
    String line = text;
    for (String secret : secrets) {
      line = line.replace(secret, "[hidden]");
    }
    line = line.replaceAll("\\p{Cc}+", " ");
    return line.length() <= LONGEST_QUOTE ? line : line.substring(0, LONGEST_QUOTE) + "...";
  }

  @Override
  public String toString() {
    return base;
  }
}
