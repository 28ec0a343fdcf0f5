package io.evenkeel.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The form of what operators keep in their own topics and stores: a version byte, and then fields.
 * Numbers are big-endian; bytes follow their length as an int, which is -1 for null.
 */
final class Frame {
  private static final byte VERSION = 1;

  private ByteBuffer buffer;

  private Frame(ByteBuffer buffer) {
    this.buffer = buffer;
  }

  /** An empty frame, to put fields in. */
  static Frame create() {
    return new Frame(ByteBuffer.allocate(64).put(VERSION));
  }

  /** A stored frame, to get fields from. */
  static Frame read(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    if (!buffer.hasRemaining() || buffer.get() != VERSION) {
      throw new SerializationException(
          "An internal topic or store holds data that is not in Evenkeel's format "
              + VERSION
              + ". Run the release that wrote it, or give the operator a new name.");
    }
    return new Frame(buffer);
  }

  Frame putTag(Enum<?> tag) {
    return putByte(tag.name().charAt(0));
  }

  Frame putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  Frame putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  Frame putBytes(byte @Nullable [] bytes) {
    if (bytes == null) {
      return putInt(-1);
    }
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
    return this;
  }

  Frame putHeaders(Headers headers) {
    Header[] all = headers.toArray();
    putInt(all.length);
    for (Header header : all) {
      putBytes(header.key().getBytes(UTF_8)).putBytes(header.value());
    }
    return this;
  }

  /** A tag is stored as the first letter of its name. */
  <T extends Enum<T>> T getTag(Class<T> type) {
    byte letter = buffer.get();
    for (T tag : type.getEnumConstants()) {
      if (tag.name().charAt(0) == letter) {
        return tag;
      }
    }
    throw new SerializationException(
        "An internal topic holds another operator's records; give this operator a new name.");
  }

  int getInt() {
    return buffer.getInt();
  }

  long getLong() {
    return buffer.getLong();
  }

  byte[] getBytes() {
    return Objects.requireNonNull(getNullableBytes());
  }

  byte @Nullable [] getNullableBytes() {
    int length = buffer.getInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }

  Headers getHeaders() {
    Headers headers = Codec.noHeaders();
    for (int left = getInt(); left > 0; left--) {
      headers.add(new String(getBytes(), UTF_8), getNullableBytes());
    }
    return headers;
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private Frame putByte(int value) {
    room(1).put((byte) value);
    return this;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(buffer.capacity() * 2 + bytes).put(buffer.flip());
    }
    return buffer;
  }
}
