package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.KeyException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Record keys and values that are JSON. */
final class JsonRecords {
  private JsonRecords() {}

  /**
   * The JSON that holds these columns, out of any Connect envelope. A field that an object lacks is
   * null, but fields of which none is wanted mean a wrong spec.
   */
  static @Nullable Object holding(List<Column> columns, @Nullable Object json) {
    Object payload =
        json instanceof Json.Members object && ConnectEnvelope.wraps(object, columns)
            ? ConnectEnvelope.payload(object)
            : json;
    Column first = columns.get(0);
    if (payload instanceof Json.Members object
        && !first.path().isEmpty()
        && !object.byName().isEmpty()
        && !hasAny(object, columns)) {
      throw new KeyException(
          "Column %s is not in the record: the JSON has the fields %s. Name one of them in the key spec, or write \"* string\" for the whole text."
              .formatted(first.name(), Records.list(object.byName().keySet())));
    }
    return payload;
  }

  static boolean hasAny(Json.Members object, List<Column> columns) {
    for (Column column : columns) {
      if (!column.path().isEmpty()
          && Records.match(object.byName().keySet(), column.path().get(0)) != null) {
        return true;
      }
    }
    return false;
  }
}
