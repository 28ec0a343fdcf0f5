package io.evenkeel.cli.analysis;

import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.Weight;
import java.util.Arrays;
import java.util.List;

/** The traffic counted one way: in records, or in bytes. */
final class Measure {
  final Weight weight;

  /** What each partition holds. */
  final long[] loads;

  final List<HeavyKey> heaviest;
  final long total;

  Measure(Weight weight, long[] loads, List<HeavyKey> heaviest) {
    this.weight = weight;
    this.loads = loads;
    // A key that weighs less than its error is only one that happened to be kept.
    this.heaviest = heaviest.stream().filter(key -> 2 * key.atLeast() > key.atMost()).toList();
    this.total = Arrays.stream(loads).sum();
  }

  long largest() {
    return Arrays.stream(loads).max().orElseThrow();
  }

  /** The largest partition over the mean. */
  double skew() {
    return Skew.of(loads);
  }

  boolean isEven() {
    return skew() <= Skew.EVEN;
  }

  /** The middle of a key's bounds. */
  static long estimate(HeavyKey heavy) {
    return heavy.atLeast() + (heavy.atMost() - heavy.atLeast()) / 2;
  }

  /** The least skew that is possible while each key stays on one partition. */
  double floor() {
    return heaviest.isEmpty() ? 1 : Math.max(1, share(heaviest.get(0).atLeast()) * loads.length);
  }

  double share(long part) {
    return total == 0 ? 0 : (double) part / total;
  }

  String name() {
    return weight.toString();
  }

  String format(long amount) {
    return weight == Weight.BYTES ? Text.bytes(amount) : Text.count(amount);
  }

  /** A key's weight with its error bound, which an exact count has none of. */
  String format(HeavyKey heavy) {
    long error = heavy.atMost() - estimate(heavy);
    return format(estimate(heavy)) + (error == 0 ? "" : " ±" + format(error));
  }
}
