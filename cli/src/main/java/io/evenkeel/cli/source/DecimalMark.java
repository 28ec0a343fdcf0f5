package io.evenkeel.cli.source;

/** What stands before the decimals; the other of the two then stands between thousands. */
public enum DecimalMark {
  POINT,
  COMMA
}
