package io.evenkeel.protobuf.internals;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.key.internals.Deserializers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;

/** Links {@code .proto} files, from a registry or from a descriptor file. */
final class Schemas {
  private Schemas() {}

  static FileDescriptor parse(RegisteredSchema schema) {
    try {
      List<FileDescriptor> files =
          link(
              Stream.concat(schema.dependencies().stream(), Stream.of(schema.text()))
                  .map(ProtoParser::parse)
                  .toList());
      return files.get(files.size() - 1);
    } catch (IllegalArgumentException e) {
      throw new SerializationException(
          "Cannot read schema %s: %s. Name a descriptor file in %s."
              .formatted(schema.id(), e.getMessage(), Deserializers.DESCRIPTOR_CONFIG),
          e);
    }
  }

  /** The files of a {@code FileDescriptorSet}, of which the last is the one that was compiled. */
  static List<FileDescriptor> read(Path descriptorSet) throws IOException {
    List<FileDescriptorProto> files =
        FileDescriptorSet.parseFrom(Files.readAllBytes(descriptorSet)).getFileList();
    if (files.isEmpty()) {
      throw new IOException("it describes no file");
    }
    return link(files);
  }

  /** Each file sees all before it. A type that none defines matters only if a column reads it. */
  private static List<FileDescriptor> link(List<FileDescriptorProto> files) {
    List<FileDescriptor> known =
        new ArrayList<>(
            List.of(
                AnyProto.getDescriptor(),
                DurationProto.getDescriptor(),
                StructProto.getDescriptor(),
                TimestampProto.getDescriptor(),
                WrappersProto.getDescriptor()));
    for (FileDescriptorProto file :
        Stream.concat(WellKnown.DEFINITIONS.stream().map(ProtoParser::parse), files.stream())
            .toList()) {
      try {
        known.add(
            FileDescriptor.buildFrom(
                file.toBuilder().clearPublicDependency().build(),
                known.toArray(FileDescriptor[]::new),
                true));
      } catch (DescriptorValidationException e) {
        throw new IllegalArgumentException(e.getMessage(), e);
      }
    }
    return List.copyOf(known.subList(known.size() - files.size(), known.size()));
  }
}
