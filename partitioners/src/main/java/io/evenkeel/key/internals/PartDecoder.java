package io.evenkeel.key.internals;

import org.jspecify.annotations.Nullable;

/** Turns a record's key or value, given as bytes or as a string, into what holds its columns. */
interface PartDecoder {
  @Nullable Object fromBytes(byte[] bytes);

  /** Takes the string's bytes too, if a serializer has written them. */
  @Nullable Object fromText(String text, byte @Nullable [] serialized);
}
