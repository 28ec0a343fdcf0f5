package io.evenkeel.protobuf.internals;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import io.evenkeel.internals.registry.FrameReader;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.Projection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of one {@code .proto} file for some columns. In a frame, the body starts with
 * the path to its message: a count and that many indexes, or one 0 for the file's first.
 * Thread-safe.
 */
final class MessageReader implements FrameReader.BodyReader {
  private record Compiled(Descriptor type, @Nullable MessageScanner scanner) {}

  private final FileDescriptor file;
  private final @Nullable Descriptor named;
  private final List<Column> columns;
  private final Map<Descriptor, Compiled> compiled = new ConcurrentHashMap<>();
  private final @Nullable Compiled usual;

  /** Given a message, it takes every record for one, whatever its frame says. */
  MessageReader(FileDescriptor file, @Nullable Descriptor named, List<Column> columns) {
    this.file = file;
    this.named = named;
    this.columns = columns;
    this.usual =
        named == null && file.getMessageTypes().isEmpty()
            ? null
            : compile(named == null ? file.getMessageTypes().get(0) : named);
  }

  @Override
  public Object read(byte[] frame, int offset) throws IOException {
    if (usual != null && offset < frame.length && frame[offset] == 0) {
      return read(usual, frame, offset + 1);
    }
    CodedInputStream in = CodedInputStream.newInstance(frame, offset, frame.length - offset);
    Descriptor type = named;
    List<Descriptor> choices = file.getMessageTypes();
    for (int left = in.readSInt32(); left > 0; left--) {
      int index = in.readSInt32();
      if (named == null) {
        if (index < 0 || index >= choices.size()) {
          throw new IOException("it names a message that the schema lacks");
        }
        type = choices.get(index);
        choices = type.getNestedTypes();
      }
    }
    if (type == null) {
      throw new IOException("it names no message");
    }
    return read(
        compiled.computeIfAbsent(type, this::compile), frame, offset + in.getTotalBytesRead());
  }

  /** Reads a message with no frame. */
  Object readBare(byte[] bytes) throws IOException {
    if (usual == null || (named == null && file.getMessageTypes().size() > 1)) {
      throw new IOException("it has no frame, so its message must be named");
    }
    return read(usual, bytes, 0);
  }

  private Compiled compile(Descriptor type) {
    return new Compiled(type, MessageScanner.of(type, columns));
  }

  private static Object read(Compiled message, byte[] bytes, int offset) throws IOException {
    int length = bytes.length - offset;
    @Nullable Object[] fields =
        message.scanner() == null
            ? null
            : message.scanner().scan(new WireCursor(bytes, offset, bytes.length));
    if (fields != null) {
      return new Projection(fields);
    }
    DynamicMessage parsed =
        DynamicMessage.newBuilder(message.type()).mergeFrom(bytes, offset, length).buildPartial();
    // Protobuf keeps what it does not know, so it would take many other bytes for an empty message.
    if (parsed.getAllFields().isEmpty() && !parsed.getUnknownFields().asMap().isEmpty()) {
      throw new IOException("it has none of the fields of " + message.type().getFullName());
    }
    return parsed;
  }
}
