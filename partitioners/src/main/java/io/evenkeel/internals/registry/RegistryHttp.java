package io.evenkeel.internals.registry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.evenkeel.internals.Json;
import io.evenkeel.internals.Resources;
import io.evenkeel.internals.Threads;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Requests to the registry, with retries and failover: the retries are spent on one URL before the
 * next is tried, and the URL that answered is asked first from then on. Redirects are not followed,
 * since they would carry credentials elsewhere. Thread-safe.
 */
final class RegistryHttp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RegistryHttp.class);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Set<Integer> RETRIABLE = Set.of(408, 429, 500, 502, 503, 504);

  private static final Set<Integer> UNKNOWN_PATH = Set.of(404, 405, 501);

  private final SerdeSettings settings;
  private final List<RegistryAddress> addresses;
  private final HttpClient.Builder clients;
  private volatile int preferred;
  private @Nullable HttpClient client;

  RegistryHttp(SerdeSettings settings) {
    this.settings = settings;
    this.addresses = RegistryAddress.all(settings);
    this.clients = RegistryTls.configure(HttpClient.newBuilder(), settings);
  }

  /**
   * Posts the body, or without one gets the path.
   *
   * @param what what is asked for, in the words of an error message
   * @param ifAbsent the remedy if the registry does not have it; null for an empty answer then
   */
  RegistryAnswer call(String path, @Nullable String body, String what, @Nullable String ifAbsent) {
    List<String> failures = new ArrayList<>();
    int first = preferred;
    for (int i = 0; i < addresses.size(); i++) {
      int index = (first + i) % addresses.size();
      RegistryAddress address = addresses.get(index);
      try {
        HttpResponse<byte[]> response = sendWithRetries(address, request(address, path, body));
        if (ifAbsent == null && UNKNOWN_PATH.contains(response.statusCode())) {
          preferred = index;
          return new RegistryAnswer(new Json.Members());
        } else if (response.statusCode() / 100 != 2) {
          throw refusal(address, response, what, ifAbsent);
        }
        RegistryAnswer answer = RegistryAnswer.parse(response.body());
        preferred = index;
        return answer;
      } catch (IOException e) {
        failures.add(address + " (" + describe(address, e) + ")");
      }
    }
    throw new TimeoutException(
        ("Cannot reach the schema registry for %s; tried %s. Check that it is running, and"
                + " schema.registry.url.")
            .formatted(what, String.join(", ", failures)));
  }

  /** Tries once, at one URL, and returns whether the path is now absent. */
  boolean delete(String path) {
    try {
      int status = send(addresses.get(preferred).request(path).DELETE().build()).statusCode();
      return status / 100 == 2 || status == 404;
    } catch (IOException e) {
      return false;
    }
  }

  private static HttpRequest request(RegistryAddress address, String path, @Nullable String body) {
    HttpRequest.Builder request = address.request(path).header("Accept", MEDIA_TYPE);
    if (body != null) {
      request.header("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body));
    }
    return request.build();
  }

  private HttpResponse<byte[]> sendWithRetries(RegistryAddress address, HttpRequest request)
      throws IOException {
    long ceiling =
        Math.min(
            settings.number(SerdeSettings.RETRY_WAIT),
            settings.number(SerdeSettings.MAX_RETRY_WAIT));
    for (int retriesLeft = settings.number(SerdeSettings.MAX_RETRIES); ; retriesLeft--) {
      try {
        HttpResponse<byte[]> response = send(request);
        if (RETRIABLE.contains(response.statusCode())) {
          throw new IOException(status(response));
        }
        return response;
      } catch (IOException e) {
        if (retriesLeft == 0) {
          throw e;
        }
        LOG.warn("The schema registry at {} failed ({}); retrying.", address, describe(address, e));
      }
      Threads.pause(ThreadLocalRandom.current().nextLong(ceiling + 1));
      ceiling = Math.min(2 * ceiling, settings.number(SerdeSettings.MAX_RETRY_WAIT));
    }
  }

  /** A request's own timeout ends with the headers, so a body that stalls needs this one. */
  private HttpResponse<byte[]> send(HttpRequest request) throws IOException {
    Future<HttpResponse<byte[]>> response =
        client().sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    try {
      return response.get(settings.number(SerdeSettings.READ_TIMEOUT), MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } catch (java.util.concurrent.TimeoutException e) {
      throw new HttpTimeoutException(
          "no answer within " + settings.number(SerdeSettings.READ_TIMEOUT) + " ms");
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } finally {
      response.cancel(true);
    }
  }

  private static KafkaException refusal(
      RegistryAddress address,
      HttpResponse<byte[]> response,
      String what,
      @Nullable String ifAbsent) {
    String registry = "The schema registry at " + address;
    String status = address.withoutSecrets(status(response));
    return switch (response.statusCode()) {
      case 401 ->
          new AuthenticationException(
              registry
                  + " wants other credentials (HTTP 401). Check basic.auth.user.info or"
                  + " bearer.auth.token.");
      case 403 ->
          new AuthorizationException(
              registry + " forbids access to " + what + " (HTTP 403). Grant it to this client.");
      case 404 ->
          new SerializationException(
              registry + " does not have " + what + " (" + status + "). " + ifAbsent);
      default -> new SerializationException(registry + " refused " + what + " (" + status + ").");
    };
  }

  private static String status(HttpResponse<byte[]> response) {
    String status = "HTTP " + response.statusCode();
    try {
      String message = RegistryAnswer.parse(response.body()).text("message");
      return message == null ? status : status + ": " + message;
    } catch (IOException notJson) {
      return status; // A proxy's error page.
    }
  }

  private static String describe(RegistryAddress address, IOException failure) {
    String message = failure.getMessage();
    return message == null ? failure.getClass().getSimpleName() : address.withoutSecrets(message);
  }

  /** Made on first use, since it starts a thread and many serdes only ever work one way. */
  private synchronized HttpClient client() {
    if (client == null) {
      client =
          clients
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(Duration.ofMillis(settings.number(SerdeSettings.CONNECT_TIMEOUT)))
              .build();
    }
    return client;
  }

  @Override
  public synchronized void close() {
    // Before Java 21 a client cannot be closed; its thread ends once it is unreachable.
    if (client instanceof AutoCloseable closeable) {
      Resources.closeQuietly(closeable);
    }
    client = null;
  }
}
