package io.evenkeel.cli.source;

/** How to read a date such as 01/02/2024. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST
}
