package io.evenkeel.internals.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.registry.RegistryAnswer.Reference;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The calls of Schema Registry's REST API that a serde needs. Thread-safe. */
public final class SchemaRegistry implements AutoCloseable {
  private final SerdeSettings settings;
  private final RegistryHttp http;
  private final SingleFlightCache<String, List<String>> associated = new SingleFlightCache<>();
  private final String normalize;
  private final SingleFlightCache<String, RegisteredSchema> fetched = new SingleFlightCache<>();
  private final SingleFlightCache<Reference, RegistryAnswer> referenced = new SingleFlightCache<>();

  public SchemaRegistry(SerdeSettings settings) {
    this.settings = settings;
    this.http = new RegistryHttp(settings);
    this.normalize = settings.flag(SerdeSettings.NORMALIZE) ? "?normalize=true" : "";
  }

  public SerdeSettings settings() {
    return settings;
  }

  /** The subject to write under. The record name is null for a schema that has none. */
  public String subject(@Nullable String topic, @Nullable String recordName) {
    return associatedSubject(topic).orElseGet(() -> settings.subject(topic, recordName));
  }

  /** Fetches a schema. The topic's subject tells the registry which context the id belongs to. */
  public RegisteredSchema fetch(SchemaId id, @Nullable String topic, SchemaType type) {
    String subject = id instanceof SchemaId.Guid ? null : subjectToRead(topic);
    String query = subject == null ? "" : "?subject=" + encode(subject);
    String what = "schema " + id;
    String ifAbsent = "Check that schema.registry.url names the registry that the producer used.";
    return fetched.get(
        type + id.path() + query,
        any ->
            withDependencies(
                id, http.call(id.path() + query, null, what, ifAbsent), subject, type, what));
  }

  public RegisteredSchema latest(String subject) {
    String what = "the latest schema of subject " + subject;
    RegistryAnswer answer =
        http.call(path(subject) + "/versions/latest", null, what, "Register a schema first.");
    return withDependencies(answer.requireId(what), answer, subject, SchemaType.AVRO, what);
  }

  public SchemaId register(String subject, String schema) {
    return post(
        path(subject) + "/versions",
        schema,
        "a new schema under subject " + subject,
        "Check the path in schema.registry.url.");
  }

  public SchemaId lookUp(String subject, String schema) {
    return post(
        path(subject),
        schema,
        "this record's schema under subject " + subject,
        "Register it, or set auto.register.schemas=true.");
  }

  /** Deletes a subject for good, which takes a soft delete first. Returns whether it is gone. */
  public boolean delete(String subject) {
    return http.delete(path(subject)) && http.delete(path(subject) + "?permanent=true");
  }

  private @Nullable String subjectToRead(@Nullable String topic) {
    try {
      return associatedSubject(topic).orElse(settings.subjectIfKnown(topic));
    } catch (AuthorizationException mayOnlyReadSchemas) {
      return settings.subjectIfKnown(topic);
    }
  }

  private Optional<String> associatedSubject(@Nullable String topic) {
    if (topic == null || !settings.associates()) {
      return Optional.empty();
    }
    String what =
        "the subject associated with topic %s (which %s.subject.name.strategy=TopicNameStrategy does without)"
            .formatted(topic, settings.side());
    String path =
        "/associations/resources/%s/%s?resourceType=topic&associationType=%s"
            .formatted(encode(settings.cluster()), encode(topic), settings.side());
    List<String> subjects =
        associated.get(topic, any -> http.call(path, null, what, null).subjects());
    if (subjects.size() > 1) {
      throw new SerializationException(
          "The registry associates %d subjects with topic %s. Set subject.name.strategy.kafka.cluster.id."
              .formatted(subjects.size(), topic));
    }
    return subjects.stream().findFirst();
  }

  private SchemaId post(String path, String schema, String what, String ifAbsent) {
    RegistryAnswer answer =
        http.call(path + normalize, RegistryAnswer.request(schema), what, ifAbsent);
    answer.requirePlain(SchemaType.AVRO, what);
    return answer.requireId(what);
  }

  private RegisteredSchema withDependencies(
      SchemaId id, RegistryAnswer answer, @Nullable String subject, SchemaType type, String what) {
    List<String> texts = new ArrayList<>();
    String own = answer.text("subject");
    collect(answer, own == null ? subject : own, type, new HashSet<>(), texts);
    return new RegisteredSchema(id, text(answer, type, what), List.copyOf(texts));
  }

  private void collect(
      RegistryAnswer parent,
      @Nullable String subject,
      SchemaType type,
      Set<Reference> seen,
      List<String> texts) {
    for (Reference written : parent.references()) {
      Reference reference = written.inContextOf(subject);
      if (seen.add(reference)) {
        RegistryAnswer answer = referenced.get(reference, this::fetchReferenced);
        collect(answer, reference.subject(), type, seen, texts);
        texts.add(text(answer, type, reference.toString()));
      }
    }
  }

  private RegistryAnswer fetchReferenced(Reference reference) {
    // A version that was soft-deleted still serves the schemas that refer to it.
    String path = path(reference.subject()) + "/versions/" + reference.version() + "?deleted=true";
    return http.call(path, null, reference.toString(), "Another schema refers to it; restore it.");
  }

  private static String text(RegistryAnswer answer, SchemaType type, String what) {
    answer.requirePlain(type, what);
    String schema = answer.text("schema");
    if (schema == null) {
      throw new SerializationException(
          "The answer for " + what + " holds no schema. Check schema.registry.url.");
    }
    return schema;
  }

  private static String path(String subject) {
    return "/subjects/" + encode(subject);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @Override
  public void close() {
    http.close();
  }
}
