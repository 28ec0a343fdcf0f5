package io.evenkeel.key.internals;

import static java.lang.invoke.MethodHandles.byteArrayViewVarHandle;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.VarHandle;

/** Views of a byte array that read or write a whole word, big- or little-endian, at any offset. */
public final class ByteViews {
  public static final VarHandle LONG_BE = byteArrayViewVarHandle(long[].class, BIG_ENDIAN);
  public static final VarHandle INT_BE = byteArrayViewVarHandle(int[].class, BIG_ENDIAN);
  public static final VarHandle LONG_LE = byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  public static final VarHandle INT_LE = byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);

  private ByteViews() {}
}
