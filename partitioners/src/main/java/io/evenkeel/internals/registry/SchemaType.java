package io.evenkeel.internals.registry;

/** The kinds of schema that a registry holds, by the names in its answers. */
public enum SchemaType {
  AVRO("Avro"),
  JSON("JSON Schema"),
  PROTOBUF("Protobuf");

  private final String label;

  SchemaType(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
