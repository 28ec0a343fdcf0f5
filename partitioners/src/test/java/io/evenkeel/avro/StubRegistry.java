package io.evenkeel.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.evenkeel.internals.registry.RegistryAnswer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server that answers as a test tells it to, 404 otherwise, and notes each request. */
final class StubRegistry implements AutoCloseable {
  record Request(String line, Headers headers, String body) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();

  private final Map<String, HttpHandler> answers = new ConcurrentHashMap<>();
  private final Queue<HttpHandler> interruptions = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  StubRegistry() {
    this(null);
  }

  StubRegistry(HttpsConfigurator tls) {
    try {
      InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (server instanceof HttpsServer https) {
      https.setHttpsConfigurator(tls);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** The answer that holds this schema, with further fields written with single quotes. */
  static String schema(Object schema, String... fields) {
    String json = RegistryAnswer.request(schema.toString());
    String more = String.join("", List.of(fields).stream().map(field -> field + ",").toList());
    return "{" + more.replace('\'', '"') + json.substring(1);
  }

  static HttpHandler reply(int status, String body) {
    return exchange -> {
      byte[] bytes = body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    };
  }

  /** Answers a request such as {@code GET /schemas/ids/1?subject=t-key}. */
  StubRegistry on(String line, String json) {
    answers.put(line, reply(200, json));
    return this;
  }

  /** Answers the next request, whatever it is, this way. */
  StubRegistry next(HttpHandler handler) {
    interruptions.add(handler);
    return this;
  }

  List<String> lines() {
    return requests.stream().map(Request::line).toList();
  }

  String url() {
    String scheme = server instanceof HttpsServer ? "https" : "http";
    return scheme + "://127.0.0.1:" + server.getAddress().getPort();
  }

  /**
   * Settings that reach this server, retry without waiting and ask for no association, then these
   * names and values.
   */
  Map<String, Object> settings(Object... more) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("schema.registry.url", url());
    settings.put("retries.wait.ms", 1);
    settings.put("key.subject.name.strategy", "TopicNameStrategy");
    settings.put("value.subject.name.strategy", "TopicNameStrategy");
    for (int i = 0; i < more.length; i += 2) {
      settings.put((String) more[i], more[i + 1]);
    }
    return settings;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String line = exchange.getRequestMethod() + " " + exchange.getRequestURI();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      requests.add(new Request(line, exchange.getRequestHeaders(), body));
      HttpHandler handler = interruptions.poll();
      if (handler == null) {
        handler = answers.getOrDefault(line, reply(404, "{\"message\":\"Not found\"}"));
      }
      handler.handle(exchange);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
