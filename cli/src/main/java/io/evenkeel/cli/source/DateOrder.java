package io.evenkeel.cli.source;

import java.util.Locale;

/** How to read a date such as 01/02/2024. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
