package io.evenkeel.topic.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Where a plan came from, in headers of its record, which earlier releases ignore.
 *
 * @param source the topic whose traffic it was made for
 * @param since when that traffic began, unless it was the whole topic
 * @param automatic whether a running sampler made it, and may prune it
 * @param operator what a Streams operator that follows every version has noted; only it may prune
 *     them
 */
public record Provenance(
    @Nullable String source,
    @Nullable Instant since,
    boolean automatic,
    Map<String, String> operator) {
  public static final Provenance NONE = new Provenance(null, null, false, Map.of());

  private static final String SOURCE = "evenkeel.source";
  private static final String SINCE = "evenkeel.since";
  private static final String AUTOMATIC = "evenkeel.automatic";

  private static final String OPERATOR = "evenkeel.operator.";

  static Provenance read(Headers headers) {
    Map<String, String> operator = new TreeMap<>();
    for (Header header : headers) {
      if (header.key().startsWith(OPERATOR) && header.value() != null) {
        operator.put(header.key().substring(OPERATOR.length()), new String(header.value(), UTF_8));
      }
    }
    String since = text(headers, SINCE);
    return new Provenance(
        text(headers, SOURCE),
        since != null && since.matches("\\d{1,15}")
            ? Instant.ofEpochMilli(Long.parseLong(since))
            : null,
        headers.lastHeader(AUTOMATIC) != null,
        operator);
  }

  void write(Headers headers) {
    if (source != null) {
      headers.add(SOURCE, source.getBytes(UTF_8));
    }
    if (since != null) {
      headers.add(SINCE, Long.toString(since.toEpochMilli()).getBytes(UTF_8));
    }
    new TreeMap<>(operator)
        .forEach((name, note) -> headers.add(OPERATOR + name, note.getBytes(UTF_8)));
    if (automatic) {
      headers.add(AUTOMATIC, new byte[0]);
    }
  }

  private static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
