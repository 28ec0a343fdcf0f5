package io.evenkeel.key;

/**
 * A value whose schema says more than its Java class: a decimal's precision, or that these bytes
 * are the UTF-8 of a string. A {@link RecordFormat} may return one for any field.
 */
public record TypedValue(DataType type, Object value) {}
