package io.evenkeel.sample;

import java.util.Locale;

/** How traffic is measured. */
public enum Weight {
  RECORDS,
  BYTES;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
