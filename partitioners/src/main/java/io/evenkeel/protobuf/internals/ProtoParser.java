package io.evenkeel.protobuf.internals;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import io.evenkeel.key.internals.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads the messages and enums of a proto2 or proto3 file, which is the only form in which every
 * registry gives a schema. protobuf-java has no parser, but resolves and checks what this returns.
 * Whatever does not bear on the bytes of a field is skipped.
 */
final class ProtoParser {
  private static final int MAX_NESTING = 100;
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)\\s+|//[^\\n]*|/\\*.*?\\*/|(\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|[\\w.+-]+|.)");
  private static final Map<String, FieldDescriptorProto.Type> SCALARS =
      Arrays.stream(FieldDescriptorProto.Type.values())
          .filter(
              type ->
                  !Set.of(
                          FieldDescriptorProto.Type.TYPE_GROUP,
                          FieldDescriptorProto.Type.TYPE_MESSAGE,
                          FieldDescriptorProto.Type.TYPE_ENUM)
                      .contains(type))
          .collect(
              Collectors.toMap(
                  type -> type.name().substring("TYPE_".length()).toLowerCase(Locale.ROOT),
                  type -> type));

  private final Deque<String> tokens = new ArrayDeque<>();
  private boolean proto3;

  private ProtoParser(String text) {
    TOKEN
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .filter(Objects::nonNull)
        .forEach(tokens::add);
  }

  /** Throws {@link IllegalArgumentException} saying what it cannot read. */
  static FileDescriptorProto parse(String text) {
    return new ProtoParser(text).file();
  }

  private FileDescriptorProto file() {
    FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder().setName("schema.proto");
    while (!tokens.isEmpty()) {
      switch (next()) {
        case "syntax" -> {
          require("=");
          file.setSyntax(unquoted(next()));
          proto3 = file.getSyntax().equals("proto3");
        }
        case "edition" -> throw new IllegalArgumentException("it is written in an edition");
        case "package" -> file.setPackage(next());
        case "message" -> file.addMessageType(message(0));
        case "enum" -> file.addEnumType(enumeration());
        case ";" -> {}
        default -> skipStatement();
      }
    }
    return file.build();
  }

  private DescriptorProto message(int nesting) {
    if (nesting > MAX_NESTING) {
      throw new IllegalArgumentException("its messages nest more than " + MAX_NESTING + " deep");
    }
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(next());
    List<DescriptorProto> mapEntries = new ArrayList<>();
    require("{");
    for (String word = next(); !word.equals("}"); word = next()) {
      switch (word) {
        case "message" -> message.addNestedType(message(nesting + 1));
        case "enum" -> message.addEnumType(enumeration());
        case "oneof" -> oneof(message);
        case "map" -> mapEntries.add(map(message));
        case "option", "reserved", "extensions", "extend" -> skipStatement();
        case "repeated" -> message.addField(field(next()).setLabel(Label.LABEL_REPEATED));
        case "optional", "required" -> message.addField(field(next()).setProto3Optional(proto3));
        case ";" -> {}
        default -> message.addField(field(word));
      }
    }
    // What protoc makes up comes last: a frame counts only the messages that are written out.
    for (FieldDescriptorProto.Builder field : message.getFieldBuilderList()) {
      if (field.getProto3Optional()) {
        field.setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_optional_" + field.getName());
      }
    }
    return message.addAllNestedType(mapEntries).build();
  }

  private void oneof(DescriptorProto.Builder message) {
    int index = message.getOneofDeclCount();
    message.addOneofDeclBuilder().setName(next());
    require("{");
    for (String word = next(); !word.equals("}"); word = next()) {
      if (word.equals("option")) {
        skipStatement();
      } else if (!word.equals(";")) {
        message.addField(field(word).setOneofIndex(index));
      }
    }
  }

  /** Adds a map's field, and returns the message of its entries. */
  private DescriptorProto map(DescriptorProto.Builder message) {
    DescriptorProto.Builder entry = DescriptorProto.newBuilder();
    entry.getOptionsBuilder().setMapEntry(true);
    require("<");
    entry.addField(typed(next()).setName("key").setNumber(1));
    require(",");
    entry.addField(typed(next()).setName("value").setNumber(2));
    require(">");
    entry.setName("Map" + message.getFieldCount() + "Entry");
    message.addField(field(entry.getName()).setLabel(Label.LABEL_REPEATED));
    return entry.build();
  }

  private FieldDescriptorProto.Builder field(String type) {
    if (type.equals("group")) {
      throw new IllegalArgumentException("it has a group");
    }
    FieldDescriptorProto.Builder field = typed(type).setName(next());
    require("=");
    field.setNumber(Integer.decode(next()));
    for (boolean more = take("["); more; more = next().equals(",")) {
      if (take("default")) {
        require("=");
        field.setDefaultValue(unquoted(next()));
      }
      skipUntil(Set.of(",", "]"));
    }
    require(";");
    return field;
  }

  private static FieldDescriptorProto.Builder typed(String type) {
    FieldDescriptorProto.Builder field =
        FieldDescriptorProto.newBuilder().setLabel(Label.LABEL_OPTIONAL);
    FieldDescriptorProto.Type scalar = SCALARS.get(type);
    return scalar == null ? field.setTypeName(type) : field.setType(scalar);
  }

  private EnumDescriptorProto enumeration() {
    EnumDescriptorProto.Builder type = EnumDescriptorProto.newBuilder().setName(next());
    require("{");
    for (String word = next(); !word.equals("}"); word = next()) {
      if (take("=")) {
        type.addValueBuilder().setName(word).setNumber(Integer.decode(next()));
      }
      if (!word.equals(";")) {
        skipStatement();
      }
    }
    return type.build();
  }

  /** Skips to the next semicolon, or past a block. */
  private void skipStatement() {
    skipUntil(Set.of(";", "{"));
    if (next().equals("{")) {
      skipUntil(Set.of("}"));
      next();
    }
  }

  /** Skips to one of these tokens, outside any brackets that open on the way. */
  private void skipUntil(Set<String> ends) {
    for (int depth = 0; depth > 0 || !ends.contains(peek()); ) {
      switch (next()) {
        case "{", "[" -> depth++;
        case "}", "]" -> depth--;
        default -> {}
      }
    }
  }

  private static String unquoted(String token) {
    return token.length() > 1 && (token.startsWith("\"") || token.startsWith("'"))
        ? token.substring(1, token.length() - 1).translateEscapes()
        : token;
  }

  private String peek() {
    String token = tokens.peek();
    if (token == null) {
      throw new IllegalArgumentException("it ends too soon");
    }
    return token;
  }

  private String next() {
    peek();
    return tokens.remove();
  }

  private boolean take(String token) {
    return peek().equals(token) && tokens.remove(token);
  }

  private void require(String token) {
    if (!take(token)) {
      throw new IllegalArgumentException(
          "expected %s, but found %s".formatted(token, Values.clip(peek(), 40)));
    }
  }
}
