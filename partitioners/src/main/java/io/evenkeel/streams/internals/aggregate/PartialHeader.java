package io.evenkeel.streams.internals.aggregate;

import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** Marks a record as a partial result, and says of how many records. */
final class PartialHeader {
  private static final String NAME = "evenkeel.n";
  private static final byte[] ONE = {};

  private PartialHeader() {}

  static void put(Headers headers, long records) {
    headers.add(
        NAME, records == 1 ? ONE : ByteBuffer.allocate(Long.BYTES).putLong(records).array());
  }

  static boolean isIn(Headers headers) {
    return headers.lastHeader(NAME) != null;
  }

  /** Takes the header off, and returns its number; with none, 1. */
  static long take(Headers headers) {
    Header header = headers.lastHeader(NAME);
    if (header == null) {
      return 1;
    }
    headers.remove(NAME);
    return header.value().length == 0 ? 1 : ByteBuffer.wrap(header.value()).getLong();
  }
}
