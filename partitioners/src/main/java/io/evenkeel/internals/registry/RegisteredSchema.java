package io.evenkeel.internals.registry;

import java.util.List;

/**
 * A schema as the registry holds it.
 *
 * @param dependencies the texts of the schemas that it refers to, each after those that it needs
 */
public record RegisteredSchema(SchemaId id, String text, List<String> dependencies) {}
