package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.Frame;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * What a balanced shuffle writes to its repartition topic. The record's key is the user's key, or
 * null for a control message, and its value is a {@link Frame} of the other fields.
 *
 * @param from the sender's task for {@code RECORD}, {@code FORWARDED} and {@code MARK}; otherwise
 *     the receiving task that wrote it
 * @param version of the plan; a task must know that version before it takes the message
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and on every record's path.
record Message(
    Kind kind,
    int from,
    int version,
    byte @Nullable [] key,
    byte @Nullable [] payload,
    long timestamp,
    Headers headers) {

  private static final int FIELDS_BYTES = 1 + 3 * Integer.BYTES;

  /** What a message says. The codes are a stored format. */
  enum Kind implements Frame.Tag {
    /** A user's record, straight from its sender, which placed it by this version. */
    RECORD('D'),
    /** A user's record from its key's old owner, which lost the key in this version. */
    FORWARDED('F'),
    /** A piece of the state of one key, which has moved in this version. */
    STATE('S'),
    /** The sender will send no more records of an earlier version. */
    MARK('M'),
    /** The state of this version has all been sent. The payload relays each sender's mark. */
    PROGRESS('P');

    private static final List<Kind> ALL = List.of(values());

    private final byte code;

    Kind(char code) {
      this.code = (byte) code;
    }

    @Override
    public byte code() {
      return code;
    }
  }

  /** A message on its way to a sink. */
  record Outgoing(String topic, int partition, Message message) {}

  /** A control message, with no timestamp yet. */
  static Message control(Kind kind, int from, int version, byte @Nullable [] payload) {
    return new Message(kind, from, version, null, payload, 0, Frame.noHeaders());
  }

  static Message read(byte @Nullable [] key, byte[] value, long timestamp, Headers headers) {
    Frame frame = Frame.read(value);
    return new Message(
        frame.getTag(Kind.ALL),
        frame.getInt(),
        frame.getInt(),
        key,
        frame.getNullableBytes(),
        timestamp,
        headers);
  }

  /** Reads what {@link #toStored} wrote. */
  static Message fromStored(byte[] stored) {
    Frame frame = Frame.read(stored);
    return read(frame.getNullableBytes(), frame.getBytes(), frame.getLong(), frame.getHeaders());
  }

  /** Whether a record of the topic, with this value, is a user's. */
  static boolean isData(byte[] value) {
    return value[1] == Kind.RECORD.code || value[1] == Kind.FORWARDED.code;
  }

  boolean isData() {
    return kind == Kind.RECORD || kind == Kind.FORWARDED;
  }

  Message forwardedIn(int move) {
    return new Message(Kind.FORWARDED, from, move, key, payload, timestamp, headers);
  }

  /**
   * The record for a sink. A control message gets the wall clock's time, which any broker takes.
   */
  Record<byte @Nullable [], Outgoing> to(String topic, int partition, long now) {
    return new Record<>(
        key, new Outgoing(topic, partition, this), isData() ? timestamp : now, headers);
  }

  byte[] value() {
    return Frame.ofSize(FIELDS_BYTES + (payload == null ? 0 : payload.length))
        .putTag(kind)
        .putInt(from)
        .putInt(version)
        .putBytes(payload)
        .toBytes();
  }

  byte[] toStored() {
    return Frame.create()
        .putBytes(key)
        .putBytes(value())
        .putLong(timestamp)
        .putHeaders(headers)
        .toBytes();
  }
}
