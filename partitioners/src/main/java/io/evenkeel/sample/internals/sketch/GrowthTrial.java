package io.evenkeel.sample.internals.sketch;

import io.evenkeel.key.Column;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.sample.Growth;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Tries bounds from the earlier half of the records on the later half, for the whole key and for
 * each column alone. It keeps a few hundred keys, evenly spaced in arrival order. Merged summaries
 * have no common order, so each is tried alone and its outcome counted by its records.
 */
public final class GrowthTrial {
  private static final int MAX_KEPT = 256;
  private static final int MIN_KEPT = 16;
  private static final int TRIAL_PARTITIONS = 12;

  private final List<byte[]> kept = new ArrayList<>();
  private long seen;
  private long stride = 1;

  // Records tried; then, for the whole key and each column, those above and those below.
  private final double[] merged;

  public GrowthTrial(int columns) {
    merged = new double[1 + 2 * (1 + columns)];
  }

  public void add(SortableBytes key) {
    if ((seen++ & (stride - 1)) != 0) {
      return;
    }
    if (kept.size() == MAX_KEPT) {
      for (int i = 0; i < MAX_KEPT / 2; i++) {
        kept.set(i, kept.get(2 * i));
      }
      kept.subList(MAX_KEPT / 2, MAX_KEPT).clear();
      stride *= 2;
    }
    kept.add(Arrays.copyOf(key.array(), key.length()));
  }

  public void merge(GrowthTrial other, KeySpec spec) {
    double[] theirs = other.outcome(spec);
    Arrays.setAll(merged, i -> merged[i] + theirs[i]);
  }

  public Optional<Growth> growth(KeySpec spec) {
    double[] outcome = outcome(spec);
    if (!grows(outcome, 0)) {
      return Optional.empty();
    }
    List<Column> steady = new ArrayList<>();
    List<Column> growing = new ArrayList<>();
    for (int i = 0; i < spec.columns().size(); i++) {
      (grows(outcome, 1 + i) ? growing : steady).add(spec.columns().get(i));
    }
    // A steady column that already leads has too few values to help.
    boolean helps = !steady.isEmpty() && grows(outcome, 1);
    steady.addAll(growing);
    return Optional.of(
        new Growth(
            Math.max(outcome[1], outcome[2]) / outcome[0],
            outcome[1] > outcome[2],
            helps ? new KeySpec(steady) : null));
  }

  public void write(DataOutput out, KeySpec spec) throws IOException {
    for (double records : outcome(spec)) {
      out.writeDouble(records);
    }
  }

  public void read(DataInput in) throws IOException {
    for (int i = 0; i < merged.length; i++) {
      merged[i] = in.readDouble();
    }
  }

  private static boolean grows(double[] outcome, int candidate) {
    return Math.max(outcome[1 + 2 * candidate], outcome[2 + 2 * candidate]) > outcome[0] * 0.6;
  }

  private double[] outcome(KeySpec spec) {
    double[] outcome = merged.clone();
    if (kept.size() >= MIN_KEPT) {
      outcome[0] += (double) seen;
      List<Key> keys = kept.stream().map(k -> SortableBytes.read(spec, k, 0, k.length)).toList();
      tryOn(keys, outcome, 0);
      for (int i = 0; i < spec.columns().size(); i++) {
        KeySpec alone = new KeySpec(List.of(spec.columns().get(i)));
        tryOn(keys.stream().map(key -> Rekey.to(alone, key)).toList(), outcome, 1 + i);
      }
    }
    return outcome;
  }

  private void tryOn(List<Key> keys, double[] outcome, int candidate) {
    List<Key> earlier = new ArrayList<>(keys.subList(0, keys.size() / 2));
    List<Key> later = keys.subList(earlier.size(), keys.size());
    Collections.sort(earlier);
    int margin = earlier.size() / TRIAL_PARTITIONS;
    for (Key key : later) {
      if (key.compareTo(earlier.get(earlier.size() - 1 - margin)) > 0) {
        outcome[1 + 2 * candidate] += (double) seen / later.size();
      } else if (key.compareTo(earlier.get(margin)) < 0) {
        outcome[2 + 2 * candidate] += (double) seen / later.size();
      }
    }
  }
}
