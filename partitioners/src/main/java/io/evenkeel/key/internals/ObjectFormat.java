package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads one class of the user's: a Java record's components, or getters and public fields. */
final class ObjectFormat implements RecordFormat {
  private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu})(.*)");
  private static final Object[] NO_ARGUMENTS = {};
  private static final List<Class<?>> SCALARS =
      List.of(
          CharSequence.class,
          Enum.class,
          Collection.class,
          Bytes.class,
          TypedValue.class,
          Logical.class,
          Unset.class,
          Json.Numeral.class,
          Json.Text.class,
          Cells.Text.class);

  private interface Getter {
    @Nullable Object get(Object target) throws ReflectiveOperationException;
  }

  private final Class<?> owner;
  private final Map<String, Getter> getters;
  private final @Nullable DataType type;

  private ObjectFormat(Class<?> owner, Map<String, Getter> getters) {
    this.owner = owner;
    this.getters = getters;
    this.type = DeclaredTypes.of(owner);
  }

  static Optional<RecordFormat> of(Class<?> type) {
    if (type.isArray()
        || type.getName().startsWith("java.")
        || SCALARS.stream().anyMatch(scalar -> scalar.isAssignableFrom(type))) {
      return Optional.empty();
    }
    return Optional.of(new ObjectFormat(type, type.isRecord() ? components(type) : bean(type)));
  }

  /** Whether the class itself puts the fields in an order; getters have none. */
  boolean isOrdered() {
    return owner.isRecord();
  }

  @Override
  public List<String> fieldNames(Object record) {
    return List.copyOf(getters.keySet());
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    Getter getter = getters.get(name);
    return getter == null ? MISSING : get(getter, record, name);
  }

  @Override
  public @Nullable Accessor accessor(Object example, String name) {
    Getter getter = getters.get(name);
    return getter == null ? null : record -> get(getter, record, name);
  }

  private @Nullable Object get(Getter getter, Object record, String name) {
    try {
      return getter.get(record);
    } catch (ReflectiveOperationException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new KeyException("Cannot read %s of %s: %s".formatted(name, owner.getName(), cause), e);
    }
  }

  @Override
  public @Nullable DataType typeOf(Object record) {
    return type;
  }

  private static Map<String, Getter> components(Class<?> type) {
    Map<String, Getter> getters = new LinkedHashMap<>();
    for (RecordComponent component : type.getRecordComponents()) {
      getters.put(component.getName(), calling(component.getAccessor()));
    }
    return getters;
  }

  private static Map<String, Getter> bean(Class<?> type) {
    Map<String, Getter> getters = new TreeMap<>();
    for (Field field : type.getFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.trySetAccessible();
        getters.put(field.getName(), field::get);
      }
    }
    for (Method method : type.getMethods()) {
      Matcher name = GETTER.matcher(method.getName());
      if (name.matches()
          && method.getParameterCount() == 0
          && method.getDeclaringClass() != Object.class
          && !Modifier.isStatic(method.getModifiers())) {
        getters.put(
            Character.toLowerCase(name.group(1).charAt(0)) + name.group(2), calling(method));
      }
    }
    return new LinkedHashMap<>(getters);
  }

  private static Getter calling(Method method) {
    method.trySetAccessible();
    return target -> method.invoke(target, NO_ARGUMENTS);
  }
}
