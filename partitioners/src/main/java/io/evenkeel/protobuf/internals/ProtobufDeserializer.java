package io.evenkeel.protobuf.internals;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.evenkeel.internals.registry.FrameReader;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SchemaType;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.ColumnDeserializer;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.key.internals.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads Protobuf bytes for a key reader: by a descriptor file if one is named, and otherwise by the
 * registry. No message starts with byte 0 or 1, as a frame does, so a file serves for both kinds.
 */
final class ProtobufDeserializer extends ColumnDeserializer implements Deserializer<Object> {
  private @Nullable SchemaRegistry registry;
  private List<FileDescriptor> files = List.of();
  private @Nullable Descriptor named;
  private boolean isKey;

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    this.isKey = isKey;
    Object file = configs.get(Deserializers.DESCRIPTOR_CONFIG);
    Object message = configs.get(messageSetting());
    if (file == null) {
      registry = new SchemaRegistry(new SerdeSettings(configs, isKey));
      return;
    }
    try {
      files = Schemas.read(Path.of(file.toString()));
    } catch (IOException | IllegalArgumentException e) {
      throw new ConfigException(
          Deserializers.DESCRIPTOR_CONFIG,
          file,
          "Write it with protoc --include_imports --descriptor_set_out. It cannot be read: " + e);
    }
    if (message != null) {
      List<Descriptor> all =
          files.stream().flatMap(each -> withNested(each.getMessageTypes())).toList();
      named =
          all.stream()
              .filter(type -> type.getFullName().equals(message.toString().strip()))
              .findFirst()
              .orElseThrow(
                  () ->
                      new ConfigException(
                          messageSetting(),
                          message,
                          "Name one of "
                              + Values.clip(
                                  all.stream().map(Descriptor::getFullName).toList().toString(),
                                  400)));
    }
  }

  @Override
  public Object deserialize(String topic, byte[] data) {
    throw new UnsupportedOperationException(
        "Only a key reader, which names its columns, can use this.");
  }

  @Override
  protected Deserializer<?> forColumns(List<Column> columns) {
    SchemaRegistry schemas = registry;
    if (schemas != null) {
      return new FrameReader(
          () -> schemas,
          SchemaType.PROTOBUF,
          (schema, settings) -> new MessageReader(Schemas.parse(schema), null, columns));
    }
    return new ByFile(new MessageReader(files.get(files.size() - 1), named, columns));
  }

  @Override
  public void close() {
    if (registry != null) {
      registry.close();
    }
  }

  private String messageSetting() {
    return isKey ? Deserializers.KEY_MESSAGE_CONFIG : Deserializers.VALUE_MESSAGE_CONFIG;
  }

  private static Stream<Descriptor> withNested(List<Descriptor> types) {
    return types.stream()
        .flatMap(type -> Stream.concat(Stream.of(type), withNested(type.getNestedTypes())));
  }

  private final class ByFile implements Deserializer<Object> {
    private final MessageReader reader;

    ByFile(MessageReader reader) {
      this.reader = reader;
    }

    @Override
    public Object deserialize(String topic, byte[] data) {
      return deserialize(topic, null, data);
    }

    @Override
    public Object deserialize(String topic, @Nullable Headers headers, byte[] data) {
      byte[] frame = FrameReader.withPrefix(headers, FrameReader.idHeader(isKey), data);
      try {
        return SchemaId.startsFrame(frame)
            ? reader.read(frame, SchemaId.read(frame).length())
            : reader.readBare(frame);
      } catch (IOException | IllegalArgumentException | DateTimeException e) {
        throw new SerializationException(
            "A record of topic %s does not fit the descriptor file: %s. Check %s."
                .formatted(topic, e.getMessage(), messageSetting()),
            e);
      }
    }
  }
}
