package io.evenkeel.cli.source;

import io.evenkeel.internals.Progress;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.KeySummary;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A topic or a file whose keys can be summarised, once. The same data gives the same summary. */
public interface KeySource extends AutoCloseable {
  /**
   * What reading found.
   *
   * @param timeline how a topic's partitions were filled; null for a file
   * @param notes what the user should know about how the data was read
   */
  record Reading(KeySummary keys, @Nullable Timeline timeline, List<String> notes) {}

  /** Sees each key that is added to the summary. */
  @FunctionalInterface
  interface Tap {
    Tap NONE = (key, records, bytes) -> {};

    void add(Key key, long records, long bytes);
  }

  /** The topic's or the file's name. */
  String name();

  /** The spec by which keys are read. */
  KeySpec keySpec();

  /** The formats of its bytes, if it has any. */
  default Formats formats() {
    return Formats.NONE;
  }

  /** Whether the records' sizes are known. */
  boolean hasSizes();

  /** Whether the order of the records may be that of time, which a table of totals is not. */
  boolean isInTimeOrder();

  Reading read(Supplier<KeySummary> newSummary, Tap tap, Progress progress);

  @Override
  default void close() {}
}
