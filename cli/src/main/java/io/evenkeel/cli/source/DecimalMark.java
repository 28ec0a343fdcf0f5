package io.evenkeel.cli.source;

import java.util.Locale;

/** What stands before the decimals; the other of the two then stands between thousands. */
public enum DecimalMark {
  POINT,
  COMMA;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
