package io.evenkeel.avro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The fields that matter in any JSON answer of the registry, an error included. */
final class RegistryAnswer {
  private static final JsonFactory JSON = new JsonFactory();

  /** One version of a subject that another schema refers to. */
  record Reference(String subject, int version) {
    /** A subject with no context of its own, written {@code :.context:name}, has its parent's. */
    Reference inContextOf(@Nullable String parent) {
      if (parent == null || !parent.startsWith(":.") || subject.startsWith(":.")) {
        return this;
      }
      return new Reference(parent.substring(0, parent.indexOf(':', 1) + 1) + subject, version);
    }

    @Override
    public String toString() {
      return "version " + version + " of subject " + subject;
    }
  }

  private final List<Reference> references = new ArrayList<>();
  private @Nullable Integer id;
  private @Nullable String schema;
  private @Nullable String schemaType;
  private @Nullable String subject;
  private @Nullable String message;
  private boolean transformsData;

  private RegistryAnswer() {}

  /** The body that registers or looks up a schema. */
  static String request(String schema) {
    StringBuilder body = new StringBuilder("{\"schema\":\"");
    JsonStringEncoder.getInstance().quoteAsString(schema, body);
    return body.append("\"}").toString();
  }

  static RegistryAnswer parse(byte[] body) throws IOException {
    RegistryAnswer answer = new RegistryAnswer();
    try (JsonParser json = JSON.createParser(body)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("not a JSON object");
      }
      while (nextField(json)) {
        switch (json.currentName()) {
          case "id" -> answer.id = json.currentToken().isNumeric() ? json.getIntValue() : null;
          case "schema" -> answer.schema = json.getValueAsString();
          case "schemaType" -> answer.schemaType = json.getValueAsString();
          case "subject" -> answer.subject = json.getValueAsString();
          case "message" -> answer.message = json.getValueAsString();
          case "references" -> answer.readReferences(json);
          case "ruleSet" -> answer.readRuleSet(json);
          default -> {}
        }
        json.skipChildren();
      }
    }
    return answer;
  }

  private void readReferences(JsonParser json) throws IOException {
    if (!json.isExpectedStartArrayToken()) {
      return;
    }
    while (json.nextToken() == JsonToken.START_OBJECT) {
      String name = "";
      int version = -1;
      while (nextField(json)) {
        switch (json.currentName()) {
          case "subject" -> name = Objects.toString(json.getValueAsString(), "");
          case "version" -> version = json.getValueAsInt(-1);
          default -> json.skipChildren();
        }
      }
      references.add(new Reference(name, version));
    }
  }

  /** Migration rules run only between versions, so they leave the stored bytes alone. */
  private void readRuleSet(JsonParser json) throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      return;
    }
    while (nextField(json)) {
      if (json.isExpectedStartArrayToken() && !json.currentName().equals("migrationRules")) {
        while (json.nextToken() == JsonToken.START_OBJECT) {
          transformsData |= isActiveTransform(json);
        }
      }
      json.skipChildren();
    }
  }

  private static boolean isActiveTransform(JsonParser json) throws IOException {
    boolean transform = false;
    boolean disabled = false;
    while (nextField(json)) {
      switch (json.currentName()) {
        case "kind" -> transform = "TRANSFORM".equals(json.getValueAsString());
        case "disabled" -> disabled = json.getValueAsBoolean();
        default -> json.skipChildren();
      }
    }
    return transform && !disabled;
  }

  /** Moves to the next field's value; false at the end of the object. */
  private static boolean nextField(JsonParser json) throws IOException {
    return json.nextFieldName() != null && json.nextToken() != null;
  }

  SchemaId requireId(String what) {
    if (id == null) {
      throw new SerializationException(
          "The answer for " + what + " holds no schema id. Check schema.registry.url.");
    }
    return new SchemaId.Serial(id);
  }

  /** Skipping a rule would read ciphertext as data, or write a secret field in the clear. */
  void requirePlainAvro(String what) {
    if (schemaType != null && !schemaType.equals("AVRO")) {
      throw new SerializationException(
          "The registry holds %s as %s, not Avro. Use a serde for that format."
              .formatted(what, schemaType));
    }
    if (transformsData) {
      throw new SerializationException(
          "The registry has rules that transform or encrypt the data of "
              + what
              + ", and this serde runs no rules. Use Confluent's own serde.");
    }
  }

  List<Reference> references() {
    return references;
  }

  @Nullable String schema() {
    return schema;
  }

  @Nullable String subject() {
    return subject;
  }

  @Nullable String message() {
    return message;
  }
}
