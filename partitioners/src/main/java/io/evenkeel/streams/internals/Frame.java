package io.evenkeel.streams.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The form of what operators keep in their own topics and stores: a version byte, and then fields.
 * Numbers are big-endian; bytes follow their length as an int, which is -1 for null.
 */
public final class Frame {
  /** An enum constant that is stored as one byte, whatever its name and position. */
  public interface Tag {
    byte code();
  }

  private static final byte VERSION = 1;

  private ByteBuffer buffer;

  private Frame(ByteBuffer buffer) {
    this.buffer = buffer;
  }

  /** An empty frame, to put fields in. */
  public static Frame create() {
    return new Frame(ByteBuffer.allocate(64).put(VERSION));
  }

  /** As {@link #create}, for fields that take exactly this many bytes. */
  public static Frame ofSize(int bytes) {
    return new Frame(ByteBuffer.allocate(1 + bytes).put(VERSION));
  }

  /** A stored frame, to get fields from. */
  public static Frame read(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    if (!buffer.hasRemaining() || buffer.get() != VERSION) {
      throw new SerializationException(
          "An internal topic or store holds data that is not in Evenkeel's format "
              + VERSION
              + ". Run the release that wrote it, or give the operator a new name.");
    }
    return new Frame(buffer);
  }

  /** New, empty headers; the class behind them is not public API. */
  public static Headers noHeaders() {
    return new Record<>(0, 0, 0).headers();
  }

  /** Empties a frame that is being written, to use it again. */
  public Frame clear() {
    buffer.clear().put(VERSION);
    return this;
  }

  /** How many bytes have been put. */
  public int size() {
    return buffer.position();
  }

  /** Whether there are fields left to get. */
  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  public Frame putTag(Tag tag) {
    room(1).put(tag.code());
    return this;
  }

  public Frame putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public Frame putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  public Frame putBytes(byte @Nullable [] bytes) {
    if (bytes == null) {
      return putInt(-1);
    }
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
    return this;
  }

  public Frame putHeaders(Headers headers) {
    Header[] all = headers.toArray();
    putInt(all.length);
    for (Header header : all) {
      putBytes(header.key().getBytes(UTF_8)).putBytes(header.value());
    }
    return this;
  }

  public <T extends Enum<T> & Tag> T getTag(Class<T> type) {
    return getTag(Arrays.asList(type.getEnumConstants()));
  }

  public <T extends Tag> T getTag(List<T> tags) {
    byte code = buffer.get();
    for (T tag : tags) {
      if (tag.code() == code) {
        return tag;
      }
    }
    throw new SerializationException(
        "An internal topic holds another operator's records; give this operator a new name.");
  }

  public int getInt() {
    return buffer.getInt();
  }

  public long getLong() {
    return buffer.getLong();
  }

  public byte[] getBytes() {
    return Objects.requireNonNull(getNullableBytes());
  }

  public byte @Nullable [] getNullableBytes() {
    int length = buffer.getInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }

  public Headers getHeaders() {
    Headers headers = noHeaders();
    for (int left = getInt(); left > 0; left--) {
      headers.add(new String(getBytes(), UTF_8), getNullableBytes());
    }
    return headers;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = ByteBuffer.allocate(buffer.capacity() * 2 + bytes).put(buffer.flip());
    }
    return buffer;
  }
}
