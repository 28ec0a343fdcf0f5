package io.evenkeel.topic.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Where a plan came from, in headers of its record, which earlier releases ignore.
 *
 * @param source the topic whose traffic it was made for
 * @param since when that traffic began, unless it was the whole topic
 * @param automatic whether a running sampler made it, and may prune it
 */
public record Provenance(@Nullable String source, @Nullable Instant since, boolean automatic) {
  public static final Provenance NONE = new Provenance(null, null, false);

  private static final String SOURCE = "evenkeel.source";
  private static final String SINCE = "evenkeel.since";
  private static final String AUTOMATIC = "evenkeel.automatic";

  static Provenance read(Headers headers) {
    String since = text(headers, SINCE);
    return new Provenance(
        text(headers, SOURCE),
        since != null && since.matches("\\d{1,15}")
            ? Instant.ofEpochMilli(Long.parseLong(since))
            : null,
        headers.lastHeader(AUTOMATIC) != null);
  }

  void write(Headers headers) {
    if (source != null) {
      headers.add(SOURCE, source.getBytes(UTF_8));
    }
    if (since != null) {
      headers.add(SINCE, Long.toString(since.toEpochMilli()).getBytes(UTF_8));
    }
    if (automatic) {
      headers.add(AUTOMATIC, new byte[0]);
    }
  }

  private static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
