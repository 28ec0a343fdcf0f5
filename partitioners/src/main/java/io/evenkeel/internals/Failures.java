package io.evenkeel.internals;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Words a failed request so that it names its cause and its remedy. */
public final class Failures {
  private Failures() {}

  /** The result of a request that needs this operation on this topic. */
  public static <T> T await(Future<T> request, AclOperation operation, String topic) {
    try {
      return request.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw explain(cause == null ? e : cause, operation, topic);
    }
  }

  /** As {@link #await}, for a call that blocks. */
  public static <T> T explained(Supplier<T> request, AclOperation operation, String topic) {
    try {
      return request.get();
    } catch (KafkaException e) {
      throw explain(e, operation, topic);
    }
  }

  /** What to throw for the failure of a request that needs this operation on this topic. */
  public static KafkaException explain(Throwable failure, AclOperation operation, String topic) {
    return failure instanceof InterruptException interrupt
        ? interrupt
        : new KafkaException(describe(failure, operation, topic), failure);
  }

  /** Kafka quotes the words around a fault in a JAAS line, and one of those may be a password. */
  static KafkaException withoutSecrets(KafkaException failure) {
    boolean ofJaas =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .flatMap(cause -> Stream.of(cause.getStackTrace()))
            .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
    return ofJaas
        ? new ConfigException(
            "sasl.jaas.config is malformed. It is not shown, as it may hold a password. Write it on one line, as: MODULE required username=\"NAME\" password=\"SECRET\";")
        : failure;
  }

  private static String describe(Throwable failure, AclOperation operation, String topic) {
    // A producer that may write to no topic at all is refused by the cluster, and wraps that.
    if (failure instanceof AuthorizationException
        || failure.getCause() instanceof AuthorizationException) {
      return ("Missing ACL: %1$s on topic %2$s. Grant it with: kafka-acls.sh --add"
              + " --allow-principal User:NAME --operation %1$s --topic %2$s")
          .formatted(asInKafkaAcls(operation), topic);
    }
    if (failure instanceof UnknownTopicOrPartitionException) {
      return "Topic " + topic + " does not exist. Check its name, or create it.";
    }
    if (failure instanceof AuthenticationException) {
      return "The cluster refused the connection; check the SASL and SSL settings: "
          + failure.getMessage();
    }
    if (failure instanceof TimeoutException) {
      return "The cluster did not answer in time about topic "
          + topic
          + "; check that it is up, and check bootstrap.servers and security.protocol.";
    }
    return "A request about topic " + topic + " failed: " + failure.getMessage();
  }

  private static String asInKafkaAcls(AclOperation operation) {
    return Arrays.stream(operation.name().split("_"))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
