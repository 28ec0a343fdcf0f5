package io.evenkeel.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Enough of a schema registry for a serde with default settings, in memory and on loopback: it
 * registers schemas, giving equal texts one id, and serves them by id. It checks nothing.
 */
public final class LocalRegistry implements AutoCloseable {
  private static final String BY_ID = "/schemas/ids/";

  private final HttpServer server;

  /** The request that registers a schema is also the answer to a request for it. */
  private final List<String> schemas = new ArrayList<>();

  private LocalRegistry(HttpServer server) {
    this.server = server;
  }

  /** Starts an empty registry on a free port. */
  public static LocalRegistry start() {
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      LocalRegistry registry = new LocalRegistry(server);
      server.createContext("/", registry::serve);
      server.start();
      return registry;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value for {@code schema.registry.url}. */
  public String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  /** A new map of serde settings that reach this registry, for the caller to add to. */
  public Map<String, Object> serdeConfig() {
    return new HashMap<>(Map.of("schema.registry.url", url()));
  }

  /**
   * Registers the schema in this request body, such as <code>{"schemaType":"JSON","schema":"{}"}
   * </code>, and returns its id.
   */
  public synchronized int register(String request) {
    if (!schemas.contains(request)) {
      schemas.add(request);
    }
    return schemas.indexOf(request) + 1;
  }

  private synchronized void serve(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    int wanted =
        path.matches(BY_ID + "\\d{1,9}") ? Integer.parseInt(path.substring(BY_ID.length())) : 0;
    if (exchange.getRequestMethod().equals("POST") && path.matches("/subjects/.+/versions")) {
      String schema = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      answer(exchange, 200, "{\"id\":" + register(schema) + "}");
    } else if (wanted >= 1 && wanted <= schemas.size()) {
      answer(exchange, 200, schemas.get(wanted - 1));
    } else {
      answer(exchange, 404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
    }
  }

  private static void answer(HttpExchange exchange, int status, String json) throws IOException {
    try (exchange) {
      byte[] body = json.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
