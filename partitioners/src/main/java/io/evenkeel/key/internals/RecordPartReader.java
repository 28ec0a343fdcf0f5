package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** The columns that a spec reads from one part of a record: its key, or its value. */
final class RecordPartReader {
  private static final int MAX_CAUSES = 16;

  private final String name;
  private final List<Column> columns;
  private final FieldPath[] paths;
  private final @Nullable Deserializer<?> deserializer;

  /** Whether there is one column, which the record key itself may fill. */
  private final boolean lone;

  private final boolean loneIsNested;
  private final boolean namesFields;

  RecordPartReader(KeySpec spec, Source source, @Nullable Deserializer<?> deserializer) {
    this.name = source.name().toLowerCase(Locale.ROOT);
    this.columns = spec.columns().stream().filter(column -> column.source() == source).toList();
    this.paths = columns.stream().map(FieldPath::new).toArray(FieldPath[]::new);
    this.deserializer =
        deserializer instanceof ColumnDeserializer narrowing
            ? narrowing.forColumns(columns)
            : deserializer;
    this.lone = source == Source.KEY && columns.size() == 1 && columns.get(0).path().size() <= 1;
    DataType type = lone ? columns.get(0).type() : null;
    this.loneIsNested = type != null && type.isNested();
    this.namesFields = columns.stream().anyMatch(column -> !column.path().isEmpty());
  }

  /** The object in which the columns are to be found. */
  @Nullable Object root(
      String topic,
      @Nullable Headers headers,
      @Nullable Object object,
      byte @Nullable [] serialized) {
    if (paths.length == 0) {
      return null;
    }
    Object root = unwrap(object);
    byte[] bytes = Serialized.bytesOf(root, object == root ? serialized : null);
    if (bytes != null) {
      if (deserializer == null) {
        return fromBytes(bytes);
      }
      root = unwrap(deserialize(deserializer, topic, headers, bytes));
    }
    return root instanceof String text ? fromText(text) : root;
  }

  /** The value of one of this part's columns, counted from 0. */
  @Nullable Object find(@Nullable Object root, int index) {
    FieldPath path = paths[index];
    if (root == null || (lone && !path.knowsAsRecord(root) && !Records.hasFields(root))) {
      return root;
    }
    return path.follow(root);
  }

  private @Nullable Object unwrap(@Nullable Object object) {
    return object != null && paths[0].knowsAsRecord(object) ? object : Records.unwrap(object);
  }

  private @Nullable Object fromText(String text) {
    if (!loneIsNested && !(namesFields && text.stripLeading().startsWith("{"))) {
      return text;
    }
    Object json = json(text.getBytes(UTF_8));
    return json == JsonRecords.NOT_JSON ? text : json;
  }

  private @Nullable Object fromBytes(byte[] bytes) {
    Object json = json(bytes);
    return json == JsonRecords.NOT_JSON ? Serialized.scalar(columns.get(0), bytes) : json;
  }

  /** A lone column is the scalar that the bytes hold, unless they are JSON with such a field. */
  private @Nullable Object json(byte[] bytes) {
    if (!lone || loneIsNested) {
      return JsonRecords.require(columns, bytes);
    }
    return namesFields ? JsonRecords.ifHolding(columns, bytes) : JsonRecords.NOT_JSON;
  }

  /** Callers may skip a record that does not fit, so an outage must not look like one. */
  private @Nullable Object deserialize(
      Deserializer<?> with, String topic, @Nullable Headers headers, byte[] bytes) {
    try {
      return headers == null
          ? with.deserialize(topic, bytes)
          : with.deserialize(topic, headers, bytes);
    } catch (SerializationException e) {
      Throwable cause = e.getCause();
      for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
        if (isNetworkFailure(cause)) {
          throw new TimeoutException(
              "The " + name + " deserializer cannot reach its schema registry: " + cause, e);
        }
        cause = cause.getCause();
      }
      throw new KeyException("Cannot deserialize the " + name + ": " + e.getMessage(), e);
    }
  }

  private static boolean isNetworkFailure(Throwable failure) {
    return failure instanceof SocketException
        || failure instanceof UnknownHostException
        || failure instanceof InterruptedIOException
        || failure instanceof SSLException;
  }
}
