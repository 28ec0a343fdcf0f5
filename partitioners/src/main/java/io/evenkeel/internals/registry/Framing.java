package io.evenkeel.internals.registry;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;

/**
 * The prefixes by which writers name a record's schema. A new schema changes the prefix, and so the
 * hash.
 */
public enum Framing {
  /** Byte 0 and an id of 4 bytes. Karapace, Redpanda and Apicurio 3 write it too. */
  CONFLUENT("Confluent's frame", 1, 5),
  /** Byte 0 and an id of 8 bytes. */
  APICURIO("Apicurio's frame", 1, 9),
  /** Byte 1 and a GUID. */
  CONFLUENT_GUID("Confluent's frame", 1, 17),
  /** Byte 3, a byte for the compression, and a UUID. */
  GLUE("AWS Glue's frame", 2, 18),
  /** Two marker bytes and a fingerprint. */
  AVRO_SINGLE_OBJECT("Avro's single-object encoding", 2, 10);

  private final String label;
  private final int idStart;
  private final int length;

  Framing(String label, int idStart, int length) {
    this.label = label;
    this.idStart = idStart;
    this.length = length;
  }

  /** The frame that the bytes start as. A binary number may do so by chance. */
  public static Optional<Framing> of(byte[] bytes) {
    if (bytes.length < CONFLUENT.length) {
      return Optional.empty();
    }
    Framing framing =
        switch (bytes[0]) {
          case 0 ->
              (bytes[1] | bytes[2] | bytes[3] | bytes[4]) == 0
                  ? APICURIO
                  : bytes[1] < 0 ? null : CONFLUENT;
          case 1 -> CONFLUENT_GUID;
          case 3 -> bytes[1] == 0 || bytes[1] == 5 ? GLUE : null;
          case (byte) 0xC3 -> bytes[1] == 1 ? AVRO_SINGLE_OBJECT : null;
          default -> null;
        };
    return framing == null || bytes.length < framing.length
        ? Optional.empty()
        : Optional.of(framing);
  }

  /** Whether the bytes start as a registry's frame does, and as no text would. */
  public static boolean rulesOutText(byte[] bytes) {
    return bytes.length > 0
        && (bytes[0] & 0xff) <= 3
        && (SchemaId.startsFrame(bytes) || of(bytes).isPresent());
  }

  /** The number of bytes before the body. */
  public int length() {
    return length;
  }

  /** The id in these bytes: a {@code Long}, or else text. */
  public Object id(byte[] frame) {
    ByteBuffer bytes = ByteBuffer.wrap(frame).position(idStart);
    return switch (this) {
      case CONFLUENT -> (long) bytes.getInt();
      case APICURIO -> bytes.getLong();
      case CONFLUENT_GUID, GLUE -> new UUID(bytes.getLong(), bytes.getLong()).toString();
      case AVRO_SINGLE_OBJECT -> HexFormat.of().formatHex(frame, idStart, length);
    };
  }

  @Override
  public String toString() {
    return label;
  }
}
