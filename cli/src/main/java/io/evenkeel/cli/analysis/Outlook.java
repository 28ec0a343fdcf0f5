package io.evenkeel.cli.analysis;

import io.evenkeel.sample.Weight;
import java.util.Map;

/**
 * What one way of placing the records would give.
 *
 * @param options what selects it in {@code evenkeel plan}; empty if it needs no plan
 */
record Outlook(String id, String name, Map<Weight, Double> skews, String givesUp, String options) {
  boolean isPlainHash() {
    return options.isEmpty();
  }

  double skew(Measure measure) {
    return skews.getOrDefault(measure.weight, Double.NaN);
  }
}
