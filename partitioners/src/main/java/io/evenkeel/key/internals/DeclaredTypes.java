package io.evenkeel.key.internals;

import io.evenkeel.key.DataType;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The type of a Java record by its declaration, which holds even where a component is null. */
final class DeclaredTypes {
  private static final Map<Class<?>, DataType> SCALARS = new HashMap<>();

  static {
    add(DataType.BOOLEAN, Boolean.class);
    add(DataType.TINYINT, Byte.class);
    add(DataType.SMALLINT, Short.class);
    add(DataType.INT, Integer.class);
    add(DataType.BIGINT, Long.class);
    add(DataType.FLOAT, Float.class);
    add(DataType.DOUBLE, Double.class);
    add(Inference.BIG_DECIMAL, BigDecimal.class);
    add(Inference.BIG_INTEGER, BigInteger.class);
    add(DataType.STRING, String.class, CharSequence.class, Character.class);
    add(DataType.BINARY, byte[].class, ByteBuffer.class);
    add(DataType.UUID, UUID.class);
    add(DataType.DATE, LocalDate.class, java.sql.Date.class);
    add(DataType.TIME, LocalTime.class);
    add(DataType.TIMESTAMP, Instant.class, OffsetDateTime.class, ZonedDateTime.class);
    add(DataType.TIMESTAMP, java.sql.Timestamp.class);
    add(DataType.TIMESTAMP_NTZ, LocalDateTime.class);
  }

  private DeclaredTypes() {}

  private static void add(DataType type, Class<?>... classes) {
    for (Class<?> carrier : classes) {
      SCALARS.put(carrier, type);
    }
  }

  /** Null if only a value can tell, as with a type variable or a record that holds itself. */
  static @Nullable DataType of(Class<?> type) {
    return of(type, new HashSet<>());
  }

  private static @Nullable DataType of(Type type, Set<Class<?>> enclosing) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (generic.getRawType() == Optional.class) {
        return of(arguments[0], enclosing);
      }
      return generic.getRawType() == List.class ? array(arguments[0], enclosing) : null;
    }
    if (!(type instanceof Class<?> plain)) {
      return null;
    }
    DataType scalar = SCALARS.get(MethodType.methodType(plain).wrap().returnType());
    if (scalar != null) {
      return scalar;
    } else if (plain.isEnum()) {
      return DataType.STRING;
    } else if (plain.isArray()) {
      return array(plain.getComponentType(), enclosing);
    }
    return plain.isRecord() && enclosing.add(plain) ? struct(plain, enclosing) : null;
  }

  private static @Nullable DataType array(Type element, Set<Class<?>> enclosing) {
    DataType type = of(element, enclosing);
    return type == null ? null : DataType.array(type);
  }

  private static @Nullable DataType struct(Class<?> record, Set<Class<?>> enclosing) {
    List<DataType.Field> fields = new ArrayList<>();
    for (RecordComponent component : record.getRecordComponents()) {
      DataType type = of(component.getGenericType(), enclosing);
      if (type == null) {
        return null;
      }
      fields.add(new DataType.Field(component.getName(), type));
    }
    enclosing.remove(record);
    return DataType.struct(fields);
  }
}
