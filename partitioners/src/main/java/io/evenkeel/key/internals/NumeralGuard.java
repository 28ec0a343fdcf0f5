package io.evenkeel.key.internals;

/**
 * Keeps the text {@code 1001} from being read as the binary int 825241649 where no format is
 * stated. Such bytes are refused until a key has come that can only be binary, so a writer of text
 * fails at once, and a writer of binary is not stopped by the odd number that looks like text.
 */
final class NumeralGuard {
  /** Not volatile: a thread that misses it needs only a binary key of its own. */
  private boolean sawBinary;

  /** Whether these bytes may be read as a binary number. */
  boolean admits(byte[] bytes) {
    if (!sawBinary && !isNumeral(bytes)) {
      sawBinary = true;
    }
    return sawBinary;
  }

  /** Among numbers of one or two bytes, too many look like text. */
  private static boolean isNumeral(byte[] bytes) {
    for (byte b : bytes) {
      if ((b < '0' || b > '9') && b != '-' && b != '.') {
        return false;
      }
    }
    return bytes.length >= Integer.BYTES;
  }
}
