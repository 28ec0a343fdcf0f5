package io.evenkeel.streams.sampling;

import io.evenkeel.sample.Weight;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what a sampler tells its listener. */
public final class RecordingListener implements SamplingListener {
  final List<SampledPlan> plans = new CopyOnWriteArrayList<>();
  public final List<String> warnings = new CopyOnWriteArrayList<>();
  volatile boolean hasReadAll;

  @Override
  public void onPlan(SampledPlan sampled) {
    plans.add(sampled);
  }

  @Override
  public void onWarning(String message) {
    warnings.add(message);
  }

  @Override
  public void onProgress(long records, double fraction) {
    hasReadAll = fraction == 1;
  }

  /** How many records the first plan was made from. */
  long records() {
    return plans.get(0).summary().total(Weight.RECORDS);
  }
}
