package io.evenkeel.key;

/** A key spec that cannot be read, or a key that does not fit its spec. */
public final class KeyException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public KeyException(String message) {
    super(message);
  }

  public KeyException(String message, Throwable cause) {
    super(message, cause);
  }
}
