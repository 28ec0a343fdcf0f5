package io.evenkeel.key.internals;

import io.evenkeel.key.DataType;

/**
 * A value whose schema says more than its Java class: a decimal's precision, that these bytes are
 * the UTF-8 of a string, or that this {@code Long} counts a date's days, a timestamp's microseconds
 * or a time's nanoseconds. A {@link RecordFormat} may return one for any field.
 */
public record TypedValue(DataType type, Object value) {}
