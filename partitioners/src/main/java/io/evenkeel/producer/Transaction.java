package io.evenkeel.producer;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What a producer's open transaction holds beyond what Kafka's producer knows: the stamps that
 * count only once it commits, and whether a record was lost before it got there. Thread-safe.
 */
final class Transaction {
  private final boolean inUse;
  private final Map<Object, Runnable> onCommit = new ConcurrentHashMap<>();
  private volatile @Nullable Exception failure;

  /** With no transactions in use, a record counts as soon as it is acknowledged. */
  Transaction(boolean inUse) {
    this.inUse = inUse;
  }

  /**
   * Runs an action once a record that was just acknowledged is there for good. Of those with one
   * key, one is enough.
   */
  void whenDurable(Object key, Runnable action) {
    if (inUse) {
      onCommit.put(key, action);
    } else {
      action.run();
    }
  }

  void lost(Exception cause) {
    failure = inUse ? cause : null;
  }

  void commit(Runnable commit) {
    Exception cause = failure;
    if (cause != null) {
      throw new KafkaException(
          "A record of this transaction was not sent, so it must be aborted.", cause);
    }
    commit.run();
    onCommit.values().forEach(Runnable::run);
    onCommit.clear();
  }

  void abort(Runnable abort) {
    try {
      abort.run();
      failure = null;
    } finally {
      onCommit.clear();
    }
  }
}
