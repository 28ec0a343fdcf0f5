package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import java.util.List;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * A thread-safe deserializer that does better when it knows that only some columns will be read.
 * Hand it to a key reader as it is: a wrapper would hide this.
 */
public abstract class ColumnDeserializer {
  /**
   * A view that may leave out other fields, and that keeps what a schema says about a bare scalar.
   * It needs no configuring or closing of its own.
   */
  protected abstract Deserializer<?> forColumns(List<Column> columns);
}
