package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.internals.registry.FrameReader;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SchemaType;
import io.evenkeel.internals.registry.SerdeSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON in a registry's frame. Its schema matters only where Connect's converter has written
 * it, and has named a logical type in a {@code title}.
 */
final class JsonSchemaDeserializer {
  private JsonSchemaDeserializer() {}

  static Deserializer<Object> over(SchemaRegistry registry) {
    return new FrameReader(() -> registry, SchemaType.JSON, JsonSchemaDeserializer::bodies);
  }

  private static FrameReader.BodyReader bodies(
      RegisteredSchema registered, SerdeSettings settings) {
    Json.Members schema;
    try {
      schema = asConnect(Json.parse(registered.text().getBytes(UTF_8)));
    } catch (IllegalArgumentException e) {
      throw new SerializationException(
          "Schema " + registered.id() + " is not JSON: " + e.getMessage(), e);
    }
    return (frame, offset) ->
        ConnectEnvelope.typed(
            schema, Json.parseRecord(Arrays.copyOfRange(frame, offset, frame.length)));
  }

  /** As much of a JSON Schema as Connect's own form of a schema can say. */
  private static Json.Members asConnect(@Nullable Object schema) {
    List<?> branches =
        Json.elements(schema, "oneOf").stream()
            .filter(branch -> !"null".equals(Json.text(branch, "type")))
            .toList();
    if (branches.size() == 1) {
      return asConnect(branches.get(0));
    }
    String type = Json.text(schema, "connect.type");
    Json.Members connect =
        new Json.Members()
            .add("name", Json.text(schema, "title"))
            .add(
                "type", "float32".equals(type) ? "float" : "float64".equals(type) ? "double" : type)
            .add("parameters", Json.member(schema, "connect.parameters"));
    if (Json.member(schema, "properties") instanceof Json.Members properties) {
      List<Json.Members> fields = new ArrayList<>();
      properties.byName().forEach((name, field) -> fields.add(asConnect(field).add("field", name)));
      connect.add("fields", fields);
    } else if (Json.member(schema, "items") instanceof Json.Members items) {
      connect.add("type", "array").add("items", asConnect(items));
    }
    return connect;
  }
}
