package io.evenkeel.streams.sampling;

/**
 * Hears what a {@link Sampler} does. A job calls it on the caller's thread; a topology calls it on
 * the one instance that merges the summaries, and not always on the same thread. What {@link
 * #onPlan} and {@link #onWarning} throw is logged, and changes nothing.
 */
@FunctionalInterface
public interface SamplingListener {
  /** A plan was made and, if the sampler has a target, published. */
  void onPlan(SampledPlan sampled);

  /**
   * Records did not fit the key spec, keys grow with time, or a step failed and will be tried
   * again. The message, which is also logged, may quote a key.
   */
  default void onWarning(String message) {}

  /** A job has read this many records, which is this part, from 0 to 1, of all that it will. */
  default void onProgress(long records, double fraction) {}
}
