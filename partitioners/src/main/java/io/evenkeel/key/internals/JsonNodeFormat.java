package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.key.KeyException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads Jackson's {@code JsonNode} as the JSON that it prints. That takes no class of Jackson's, so
 * it works with any release of it, and beside the relocated one in the {@code -all} jar.
 */
final class JsonNodeFormat implements RecordFormat {
  static boolean covers(@Nullable Class<?> type) {
    return type != null
        && (type.getName().endsWith(".databind.JsonNode") || covers(type.getSuperclass()));
  }

  @Override
  public @Nullable Object unwrap(Object node) {
    String json = node.toString();
    try {
      return json.isEmpty() ? null : Json.parseRecord(json.getBytes(UTF_8));
    } catch (IllegalArgumentException e) {
      throw new KeyException(
          "Cannot read a JsonNode: " + Values.clip(String.valueOf(e.getMessage()), 200), e);
    }
  }

  @Override
  public List<String> fieldNames(Object record) {
    return List.of();
  }

  @Override
  public Object field(Object record, String name) {
    return MISSING;
  }
}
