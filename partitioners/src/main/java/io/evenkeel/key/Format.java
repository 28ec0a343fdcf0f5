package io.evenkeel.key;

import io.evenkeel.key.internals.Values;
import java.util.List;
import java.util.Locale;

/**
 * How a record's key or value is encoded as bytes. Bytes that are not in the stated format are
 * refused.
 *
 * @param window what Kafka Streams has appended to the key, which takes no part in placement
 */
public record Format(Encoding encoding, Window window) {
  /** The ways to write a value. */
  public enum Encoding {
    /** As Kafka's serializer for the column's type: big-endian numbers, and otherwise text. */
    KAFKA,
    /** UTF-8, with numbers and dates spelt out. */
    TEXT,
    /** An object or a bare scalar, with or without Connect's envelope. */
    JSON,
    /** Avro in a schema registry's frame. */
    AVRO,
    /** JSON in a schema registry's frame. */
    JSON_SCHEMA,
    /** Protobuf in a schema registry's frame or, given a descriptor file, with none. */
    PROTOBUF,
    /** The 16 bytes of a UUID. */
    UUID;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The times that follow the inner key of a {@code Windowed} key. */
  public enum Window {
    NONE(""),
    /** The window's start. */
    TIME("windowed:"),
    /** The session's end and start. */
    SESSION("session:");

    private final String prefix;

    Window(String prefix) {
      this.prefix = prefix;
    }
  }

  public static final Format KAFKA = of(Encoding.KAFKA);
  public static final Format TEXT = of(Encoding.TEXT);
  public static final Format JSON = of(Encoding.JSON);
  public static final Format AVRO = of(Encoding.AVRO);
  public static final Format JSON_SCHEMA = of(Encoding.JSON_SCHEMA);
  public static final Format PROTOBUF = of(Encoding.PROTOBUF);
  public static final Format UUID = of(Encoding.UUID);

  private static Format of(Encoding encoding) {
    return new Format(encoding, Window.NONE);
  }

  /**
   * The format that settings and plans call by this name, such as {@code json} or {@code
   * windowed:avro}.
   */
  public static Format named(String name) {
    for (Window window : Window.values()) {
      for (Encoding encoding : Encoding.values()) {
        Format format = new Format(encoding, window);
        if (format.toString().equalsIgnoreCase(name.strip())) {
          return format;
        }
      }
    }
    throw new KeyException(
        "There is no format \"%s\"; use one of %s. For a windowed key of Streams, put windowed: or session: before it."
            .formatted(Values.clip(name, 60), List.of(Encoding.values())));
  }

  /** The name that settings and plans use. */
  @Override
  public String toString() {
    return window.prefix + encoding;
  }
}
