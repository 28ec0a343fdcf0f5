package io.evenkeel.sample;

/** How traffic is measured. */
public enum Weight {
  RECORDS,
  BYTES
}
