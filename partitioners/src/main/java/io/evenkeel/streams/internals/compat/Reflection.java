package io.evenkeel.streams.internals.compat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;

/** Reaches members of Kafka Streams that are not public API, and says so if one has gone. */
final class Reflection {
  private static final String STREAMS = "org.apache.kafka.streams.";

  private Reflection() {}

  /** A class, named from below Streams' own package. */
  static Class<?> type(String name) {
    try {
      return Class.forName(STREAMS + name, false, KafkaStreams.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw unsupported(name, e);
    }
  }

  static Field field(String type, String name) {
    try {
      Field field = type(type).getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw unsupported(type + "." + name, e);
    }
  }

  static Method method(String type, String name) {
    return findMethod(type, name).orElseThrow(() -> unsupported(type + "." + name, null));
  }

  /** One of several methods with this name. */
  static Method method(String type, String name, Class<?>... parameters) {
    try {
      return type(type).getMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw unsupported(type + "." + name, e);
    }
  }

  static Optional<Method> findMethod(String type, String name) {
    return Stream.of(type(type).getMethods()).filter(m -> m.getName().equals(name)).findAny();
  }

  static Constructor<?> constructor(String type, Class<?>... parameters) {
    try {
      return type(type).getConstructor(parameters);
    } catch (NoSuchMethodException e) {
      throw unsupported("a constructor of " + type, e);
    }
  }

  static Object create(Constructor<?> constructor, @Nullable Object... arguments) {
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw unsupported(constructor.toString(), e);
    }
  }

  static @Nullable Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw unsupported(field.toString(), e);
    }
  }

  static void set(Field field, Object owner, @Nullable Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw unsupported(field.toString(), e);
    }
  }

  static @Nullable Object call(Method method, Object owner, @Nullable Object... arguments) {
    try {
      return method.invoke(owner, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof KafkaException failure) {
        throw failure;
      }
      throw unsupported(method.toString(), e);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw unsupported(method.toString(), e);
    }
  }

  static LinkageError unsupported(String member, @Nullable Throwable cause) {
    return new LinkageError(
        ("Evenkeel needs %s, which is out of reach in this Kafka Streams. Use one of the releases"
                + " that it is tested with, %s, and no wrapper around the processor context.")
            .formatted(member, FlushOrder.TESTED_RELEASES),
        cause);
  }
}
