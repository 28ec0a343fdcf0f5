package io.evenkeel.key.internals;

/**
 * A Protobuf field that is not set. As a column it is null where a format is stated. Elsewhere, and
 * within a struct, it is what its getter returns, as in plans of format 1.
 */
public record Unset(Object fallback) {}
