package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.RecordView;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Reads a column from the last header of its name, which holds text. */
final class HeaderColumn {
  private static final String NAME = "header";

  private HeaderColumn() {}

  /** The value, for {@link Values} to read; null if the record has no such header. */
  static @Nullable Object find(Column column, RecordView record) {
    Headers headers = record.headers();
    if (headers == null) {
      throw new KeyException(
          "Column %s is a header, and Kafka shows no headers here. Send with PlannedProducer, or in Streams with Evenkeel.to. %s"
              .formatted(column.name(), forKeyField(column)));
    }
    Header header = headers.lastHeader(column.path().get(0));
    byte[] bytes = header == null ? null : header.value();
    if (bytes == null) {
      if (hasFieldNamedHeader(Records.unwrap(record.key()))) {
        throw new KeyException(
            "Column %s is a header that the record lacks, but its key has a field named header. %s"
                .formatted(column.name(), forKeyField(column)));
      }
      return null;
    } else if (!DataType.BINARY.equals(column.type()) && !TextBytes.isText(bytes)) {
      throw new KeyException(
          "Column %s expects text, but the header's %d bytes are not. Declare the column binary."
              .formatted(column.name(), bytes.length));
    }
    return TextBytes.value(column, bytes);
  }

  private static boolean hasFieldNamedHeader(@Nullable Object key) {
    if (key instanceof String text) {
      return text.contains('"' + NAME + '"');
    }
    RecordFormat format = key == null ? null : Records.formatOf(key);
    return key != null && format != null && Records.match(format.fieldNames(key), NAME) != null;
  }

  /** Evenkeel 0.1.0 read this name as a nested field. */
  private static String forKeyField(Column column) {
    return "For a field of the key, write `header`.%s.".formatted(column.path().get(0));
  }
}
