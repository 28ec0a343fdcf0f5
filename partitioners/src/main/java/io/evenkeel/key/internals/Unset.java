package io.evenkeel.key.internals;

/**
 * A Protobuf field that is not set. It is null where a format is stated. Elsewhere it is what its
 * getter returns, as in plans of format 1.
 */
public record Unset(Object fallback) {}
