package io.evenkeel.internals.registry;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.kafka.common.errors.SerializationException;

/** What names a schema on the wire: byte 0 and a 4-byte id, or byte 1 and a 16-byte GUID. */
public sealed interface SchemaId {
  /** Whether the bytes start with a whole id. */
  static boolean startsFrame(byte[] bytes) {
    return bytes.length >= Serial.LENGTH
        && (bytes[0] == 0 || (bytes[0] == 1 && bytes.length >= Guid.LENGTH));
  }

  /** Reads the id that the bytes start with. */
  static SchemaId read(byte[] bytes) {
    if (startsFrame(bytes)) {
      ByteBuffer frame = ByteBuffer.wrap(bytes);
      return bytes[0] == 0
          ? new Serial(frame.getInt(1))
          : new Guid(new UUID(frame.getLong(1), frame.getLong(9)));
    } else if (bytes.length == 0 || (bytes[0] != 0 && bytes[0] != 1)) {
      throw new SerializationException(
          ("The bytes are not in Confluent's frame, which starts with byte 0 or 1: %s. Use the"
                  + " deserializer that matches their producer's serializer.")
              .formatted(
                  bytes.length == 0 ? "they are empty" : "they start with " + (bytes[0] & 0xff)));
    }
    throw new SerializationException(
        "The frame is truncated: its schema id needs %d bytes, and there are %d."
            .formatted(bytes[0] == 0 ? Serial.LENGTH : Guid.LENGTH, bytes.length));
  }

  /** The number of bytes on the wire. */
  int length();

  byte[] toBytes();

  /** Where the registry keeps the schema. */
  String path();

  /** An id that is unique within one context of one registry. */
  record Serial(int id) implements SchemaId {
    public static final int LENGTH = 5;

    @Override
    public int length() {
      return LENGTH;
    }

    @Override
    public byte[] toBytes() {
      return ByteBuffer.allocate(LENGTH).put((byte) 0).putInt(id).array();
    }

    @Override
    public String path() {
      return "/schemas/ids/" + id;
    }

    @Override
    public String toString() {
      return "id " + id;
    }
  }

  /** An id that is unique everywhere. */
  record Guid(UUID guid) implements SchemaId {
    private static final int LENGTH = 17;

    @Override
    public int length() {
      return LENGTH;
    }

    @Override
    public byte[] toBytes() {
      return ByteBuffer.allocate(LENGTH)
          .put((byte) 1)
          .putLong(guid.getMostSignificantBits())
          .putLong(guid.getLeastSignificantBits())
          .array();
    }

    @Override
    public String path() {
      return "/schemas/guids/" + guid;
    }

    @Override
    public String toString() {
      return "GUID " + guid;
    }
  }
}
