package io.evenkeel.protobuf.internals;

import com.google.protobuf.WireFormat;
import io.evenkeel.key.internals.ByteViews;
import java.util.Arrays;

/**
 * Protobuf's wire format over a part of an array. Making a {@code CodedInputStream} takes as long
 * as reading a short key. This one throws nothing: at any fault it only notes that it {@link
 * #failed}.
 */
final class WireCursor {
  private final byte[] bytes;
  private final int end;
  private int at;
  private boolean failed;

  WireCursor(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.at = from;
    this.end = end;
  }

  boolean hasMore() {
    return at < end;
  }

  boolean failed() {
    return failed;
  }

  /** Seven bits to a byte, low bits first. */
  long varint() {
    long value = 0;
    for (int shift = 0, next = at; shift < Long.SIZE && next < end; shift += 7) {
      byte part = bytes[next++];
      value |= (part & 0x7FL) << shift;
      if (part >= 0) {
        at = next;
        return value;
      }
    }
    return fail();
  }

  int fixed32() {
    int from = take(Integer.BYTES);
    return failed ? 0 : (int) ByteViews.INT_LE.get(bytes, from);
  }

  long fixed64() {
    int from = take(Long.BYTES);
    return failed ? 0 : (long) ByteViews.LONG_LE.get(bytes, from);
  }

  byte[] bytes() {
    int from = take(varint());
    return Arrays.copyOfRange(bytes, from, at);
  }

  WireCursor message() {
    int from = take(varint());
    return new WireCursor(bytes, from, at);
  }

  /** Groups are left to protobuf-java. */
  void skip(int tag) {
    switch (WireFormat.getTagFieldNumber(tag) == 0 ? -1 : WireFormat.getTagWireType(tag)) {
      case WireFormat.WIRETYPE_VARINT -> varint();
      case WireFormat.WIRETYPE_FIXED64 -> take(Long.BYTES);
      case WireFormat.WIRETYPE_FIXED32 -> take(Integer.BYTES);
      case WireFormat.WIRETYPE_LENGTH_DELIMITED -> take(varint());
      default -> fail();
    }
  }

  /** Moves past this many bytes, and returns where they start. */
  private int take(long length) {
    if (length < 0 || length > end - at) {
      fail();
      return end;
    }
    at += (int) length;
    return at - (int) length;
  }

  private int fail() {
    failed = true;
    at = end;
    return 0;
  }
}
