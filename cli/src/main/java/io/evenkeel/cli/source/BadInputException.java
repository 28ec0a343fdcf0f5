package io.evenkeel.cli.source;

import io.evenkeel.key.KeyException;
import io.evenkeel.plan.PlanException;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A fault in what the user typed or gave. The message names the cause and the remedy. */
public final class BadInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public BadInputException(@Nullable String message) {
    super(message);
  }

  public BadInputException(@Nullable String message, Throwable cause) {
    super(message, cause);
  }

  /** Whether a failure is the input's fault. Any other illegal argument is a fault of ours. */
  public static boolean covers(Throwable failure) {
    return failure instanceof BadInputException
        || failure instanceof KeyException
        || failure instanceof PlanException
        || failure instanceof ConfigException;
  }
}
