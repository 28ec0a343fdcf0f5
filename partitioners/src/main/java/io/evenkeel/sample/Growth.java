package io.evenkeel.sample;

import io.evenkeel.key.KeySpec;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A finding that keys move one way with time, as timestamps and sequence numbers do, so that ranges
 * sampled from the past would send new records to one end.
 *
 * @param share the part of the later records that earlier records' bounds put in one end partition
 * @param last whether that is the last partition, or else the first
 * @param reordered the same columns in an order that does not grow, if there is one
 */
public record Growth(double share, boolean last, @Nullable KeySpec reordered) {
  /** The finding and what to do about it, in two sentences. */
  public String advice() {
    return String.format(
        Locale.ROOT,
        "The keys grow with time: bounds from the earlier records send %.0f%% of the later ones to"
            + " the %s partition. %s",
        100 * share,
        last ? "last" : "first",
        reordered == null
            ? "Partition by hash, or put a column that does not grow first."
            : "Order the columns as \"" + reordered + "\", or partition by hash.");
  }
}
