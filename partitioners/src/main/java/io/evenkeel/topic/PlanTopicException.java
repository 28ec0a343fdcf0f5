package io.evenkeel.topic;

import org.apache.kafka.common.KafkaException;

/** A plan was refused, or none can be had. The message says why, and what to do. */
public final class PlanTopicException extends KafkaException {
  private static final long serialVersionUID = 1L;

  public PlanTopicException(String message) {
    super(message);
  }

  public PlanTopicException(String message, Throwable cause) {
    super(message, cause);
  }
}
