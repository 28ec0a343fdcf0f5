package io.evenkeel.protobuf.internals;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Descriptors.Descriptor;
import io.evenkeel.key.internals.ConnectTypes;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The messages that stand for one scalar. Connect's converter writes its logical types as these.
 */
enum WellKnown {
  TIMESTAMP,
  WRAPPER,
  DATE,
  TIME_OF_DAY,
  DECIMAL;

  /** A registry takes these for granted, as it does those that come with protobuf-java. */
  static final List<String> DEFINITIONS =
      List.of(
          """
          syntax = "proto3"; package google.type;
          message Date { int32 year = 1; int32 month = 2; int32 day = 3; }
          message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }
          """,
          """
          syntax = "proto3"; package confluent.type;
          message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
          """);

  static @Nullable WellKnown of(Descriptor type) {
    return switch (type.getFullName()) {
      case "google.protobuf.Timestamp" -> TIMESTAMP;
      case "google.type.Date" -> DATE;
      case "google.type.TimeOfDay" -> TIME_OF_DAY;
      case "confluent.type.Decimal" -> DECIMAL;
      default ->
          type.getFile().getPackage().equals("google.protobuf")
                  && type.getName().endsWith("Value")
                  && type.getFields().size() == 1
                  && type.getFields().get(0).getName().equals("value")
              ? WRAPPER
              : null;
    };
  }

  /** The scalar, from the message's fields in their order. */
  Object value(@Nullable Object[] fields) {
    IntUnaryOperator number = i -> (Integer) requireNonNull(fields[i]);
    Object first = requireNonNull(fields[0]);
    return switch (this) {
      case TIMESTAMP -> Instant.ofEpochSecond((Long) first, number.applyAsInt(1));
      case WRAPPER -> first;
      case DATE -> LocalDate.of(number.applyAsInt(0), number.applyAsInt(1), number.applyAsInt(2));
      case TIME_OF_DAY ->
          LocalTime.of(
              number.applyAsInt(0),
              number.applyAsInt(1),
              number.applyAsInt(2),
              number.applyAsInt(3));
      case DECIMAL ->
          ConnectTypes.decimal((byte[]) first, number.applyAsInt(1), number.applyAsInt(2));
    };
  }
}
