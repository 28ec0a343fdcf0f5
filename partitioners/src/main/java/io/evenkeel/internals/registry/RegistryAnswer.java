package io.evenkeel.internals.registry;

import static java.util.Objects.requireNonNullElse;

import io.evenkeel.internals.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The fields that matter in any JSON answer of the registry, an error included. */
public record RegistryAnswer(Json.Members json) {
  private static final String ELEMENTS = "[]";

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

  /** The body that registers or looks up a schema. */
  public static String request(String schema) {
    return "{\"schema\":" + Json.write(schema) + "}";
  }

  static RegistryAnswer parse(byte[] body) throws IOException {
    try {
      Object tree = Json.parse(body);
      if (tree instanceof Json.Members json) {
        return new RegistryAnswer(json);
      } else if (tree instanceof List<?>) {
        return new RegistryAnswer(new Json.Members().add(ELEMENTS, tree));
      }
    } catch (IllegalArgumentException e) {
      throw new IOException("its answer is not a registry's JSON", e);
    }
    throw new IOException("its answer is not a registry's JSON");
  }

  SchemaId requireId(String what) {
    Integer id = Json.integer(Json.member(json, "id"));
    if (id == null) {
      throw new SerializationException(
          "The answer for " + what + " holds no schema id. Check schema.registry.url.");
    }
    return new SchemaId.Serial(id);
  }

  /** Skipping a rule would read ciphertext as data, or write a secret field in the clear. */
  void requirePlain(SchemaType type, String what) {
    String held = requireNonNullElse(text("schemaType"), SchemaType.AVRO.name());
    if (!held.equals(type.name())) {
      throw new SerializationException(
          "The registry holds %s as %s, not %s. Use a serde or state a format for that."
              .formatted(what, held, type));
    }
    if (transformsData()) {
      throw new SerializationException(
          "The registry has rules that transform or encrypt the data of "
              + what
              + ", and this serde runs no rules. Use Confluent's own serde.");
    }
  }

  /** The subjects in an answer that is a list of associations. */
  List<String> subjects() {
    return Json.elements(json, ELEMENTS).stream()
        .flatMap(each -> Stream.ofNullable(Json.text(each, "subject")))
        .toList();
  }

  List<Reference> references() {
    return Json.elements(json, "references").stream()
        .map(
            r ->
                new Reference(
                    requireNonNullElse(Json.text(r, "subject"), ""),
                    requireNonNullElse(Json.integer(Json.member(r, "version")), -1)))
        .toList();
  }

  @Nullable String text(String field) {
    return Json.text(json, field);
  }

  /** Migration rules run only between versions, so they leave the stored bytes alone. */
  private boolean transformsData() {
    return Json.member(json, "ruleSet") instanceof Json.Members sets
        && sets.byName().keySet().stream()
            .filter(set -> !set.equals("migrationRules"))
            .flatMap(set -> Json.elements(sets, set).stream())
            .anyMatch(
                rule ->
                    "TRANSFORM".equals(Json.text(rule, "kind"))
                        && !Boolean.TRUE.equals(Json.member(rule, "disabled")));
  }
}
