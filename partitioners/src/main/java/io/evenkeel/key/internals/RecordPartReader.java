package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Format;
import io.evenkeel.key.KeyException;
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
  private final @Nullable StatedFormat stated;
  private final PartDecoder decoder;

  /** Whether there is one column, which the record key itself may fill. */
  private final boolean lone;

  /** Whether no column is a nested field. */
  private final boolean flat;

  /** Takes at least one column, and all from one source. */
  RecordPartReader(
      List<Column> columns, @Nullable Format format, @Nullable Deserializer<?> deserializer) {
    Column first = columns.get(0);
    this.name = first.source().name().toLowerCase(Locale.ROOT);
    this.columns = columns;
    this.paths = columns.stream().map(FieldPath::new).toArray(FieldPath[]::new);
    this.deserializer =
        deserializer instanceof ColumnDeserializer narrowing
            ? narrowing.forColumns(columns)
            : deserializer;
    this.lone =
        first.source() == Column.Source.KEY && columns.size() == 1 && first.path().size() <= 1;
    this.flat = columns.stream().allMatch(column -> column.path().size() == 1);
    DataType type = first.type();
    this.stated =
        format == null
            ? null
            : new StatedFormat(format, columns, lone && (type == null || !type.isNested()));
    this.decoder = stated == null ? new UnstatedFormat(columns, lone) : stated;
  }

  /** The object in which the columns are to be found. */
  @Nullable Object root(
      String topic,
      @Nullable Headers headers,
      @Nullable Object object,
      byte @Nullable [] serialized) {
    return object != null && paths[0].knowsAsRecord(object)
        ? object
        : open(topic, headers, object, serialized);
  }

  private @Nullable Object open(
      String topic,
      @Nullable Headers headers,
      @Nullable Object object,
      byte @Nullable [] serialized) {
    Object root = Records.unwrap(object);
    // A wrapper's bytes are not those of what it wraps.
    boolean bare = object == root;
    byte[] bytes = Serialized.bytesOf(root, bare ? serialized : null);
    if (bytes == null) {
      return opened(root, bare ? serialized : null);
    }
    byte[] inner = bare && stated != null ? stated.withoutWindow(bytes) : bytes;
    if (deserializer == null) {
      return decoder.fromBytes(inner);
    }
    Object decoded = deserialize(deserializer, topic, headers, inner);
    return decoded instanceof Projection ? decoded : opened(unwrap(decoded), null);
  }

  /** The value of one of this part's columns, counted from 0. */
  @Nullable Object find(@Nullable Object root, int index) {
    // Apart from the rest, so that it is small enough to be inlined.
    if (root instanceof Projection projection
        && flat
        && !(projection.fields[index] instanceof Logical)) {
      return projection.fields[index];
    }
    return follow(root, index);
  }

  private @Nullable Object follow(@Nullable Object root, int index) {
    FieldPath path = paths[index];
    Object found;
    if (root instanceof Projection projection) {
      found = path.followRest(projection.fields[index]);
    } else if (root == null || (lone && !path.knowsAsRecord(root) && !Records.hasFields(root))) {
      found = root;
    } else {
      found = path.follow(root);
    }
    return found instanceof Logical || found instanceof Unset ? resolve(found, index) : found;
  }

  private @Nullable Object resolve(@Nullable Object found, int index) {
    if (found instanceof Unset unset) {
      return stated != null ? null : resolve(unset.fallback(), index);
    }
    return found instanceof Logical logical
        ? logical.under(columns.get(index).type(), stated != null)
        : found;
  }

  private @Nullable Object opened(@Nullable Object root, byte @Nullable [] serialized) {
    if (root instanceof String text) {
      return decoder.fromText(text, serialized);
    }
    return root instanceof Json.Members ? JsonRecords.holding(columns, root) : root;
  }

  private @Nullable Object unwrap(@Nullable Object object) {
    return object != null && paths[0].knowsAsRecord(object) ? object : Records.unwrap(object);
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
