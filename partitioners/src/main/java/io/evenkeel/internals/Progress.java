package io.evenkeel.internals;

/** Hears how far reading has come. */
@FunctionalInterface
public interface Progress {
  /** For callers that show none. */
  Progress NONE = (records, fraction) -> {};

  /** Called every few thousand records. The fraction is NaN where the end is not known. */
  void reached(long records, double fraction);
}
