package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.KeyException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Record keys and values that are JSON. */
public final class JsonRecords {
  /** What {@link #ifHolding} returns for bytes that are to be taken as they are. */
  public static final Object NOT_JSON = new Object();

  private JsonRecords() {}

  /** The JSON that holds these columns, out of any Connect envelope. */
  public static @Nullable Object require(List<Column> columns, byte[] bytes) {
    Column first = columns.get(0);
    Serialized.refuseFramed(first, bytes);
    Object json;
    try {
      json = Json.parseRecord(bytes);
    } catch (IllegalArgumentException e) {
      throw new KeyException(
          "Column %s expects a record, but found bytes that are not JSON. Name a deserializer (%s)."
              .formatted(first.name(), Serialized.setting(first)),
          e);
    }
    if (json instanceof Json.Members object && ConnectEnvelope.wraps(object, columns)) {
      json = ConnectEnvelope.payload(object);
    }
    return checked(json, columns);
  }

  /** As {@link #require} if the bytes are an envelope, or an object with fields. */
  public static @Nullable Object ifHolding(List<Column> columns, byte[] bytes) {
    Object json;
    try {
      json = Json.isBraced(bytes) ? Json.parseRecord(bytes) : null;
    } catch (IllegalArgumentException notJson) {
      return NOT_JSON;
    }
    if (!(json instanceof Json.Members object)) {
      return NOT_JSON;
    } else if (ConnectEnvelope.wraps(object, columns)) {
      return checked(ConnectEnvelope.payload(object), columns);
    }
    // Taking the whole text for a misspelt field would scatter the keys that share that field.
    boolean meansWholeKey = object.byName().isEmpty() || columns.get(0).name().equals("key");
    return meansWholeKey && !hasAny(object, columns) ? NOT_JSON : checked(object, columns);
  }

  /** A field that JSON lacks is null, but fields of which none is wanted mean a wrong spec. */
  private static @Nullable Object checked(@Nullable Object json, List<Column> columns) {
    Column first = columns.get(0);
    if (json instanceof Json.Members object
        && !first.path().isEmpty()
        && !object.byName().isEmpty()
        && !hasAny(object, columns)) {
      throw new KeyException(
          ("Column %s is not in the record: the JSON has the fields %s. Name one of them in the"
                  + " key spec, or write \"* string\" for the whole text.")
              .formatted(first.name(), Records.list(object.byName().keySet())));
    }
    return json;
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
