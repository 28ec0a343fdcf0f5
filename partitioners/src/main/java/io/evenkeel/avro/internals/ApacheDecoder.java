package io.evenkeel.avro.internals;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.io.Decoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Avro's binary encoding over one array, with every length checked against the bytes that are left.
 * Avro's own decoder allocates first and reads second, so five corrupt bytes could ask it for
 * gigabytes.
 */
final class ApacheDecoder extends Decoder {
  /** Items such as nulls take no bytes, so a body may hold this many more items than bytes. */
  private static final int EMPTY_ITEMS = 1 << 16;

  private final byte[] frame;
  private int at;
  private long itemsLeft;

  ApacheDecoder(byte[] frame, int offset) {
    this.frame = frame;
    this.at = offset;
    this.itemsLeft = (long) frame.length + EMPTY_ITEMS;
  }

  void requireEnd() throws IOException {
    if (remaining() > 0) {
      throw new IOException(remaining() + " bytes are left over");
    }
  }

  private int remaining() {
    return frame.length - at;
  }

  /** Moves past this many bytes, and returns where they start. */
  private int take(long length) throws IOException {
    if (length < 0) {
      throw new IOException("a length is negative");
    }
    if (length > remaining()) {
      throw new EOFException();
    }
    int start = at;
    at += (int) length;
    return start;
  }

  byte[] sized() throws IOException {
    int start = take(readLong());
    return Arrays.copyOfRange(frame, start, at);
  }

  private ByteBuffer littleEndian(int length) throws IOException {
    return ByteBuffer.wrap(frame, take(length), length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The size of an array's or a map's next block. A negative one is followed by its bytes. */
  private long items() throws IOException {
    long count = readLong();
    if (count < 0) {
      count = -count;
      readLong();
    }
    if (count < 0 || count > itemsLeft) {
      throw new IOException("it claims " + count + " items");
    }
    itemsLeft -= count;
    return count;
  }

  /** Zigzag, seven bits to a byte, low bits first. */
  @Override
  public long readLong() throws IOException {
    long zigzag = 0;
    for (int shift = 0, next = at; shift < Long.SIZE; shift += 7) {
      if (next == frame.length) {
        throw new EOFException();
      }
      byte part = frame[next++];
      zigzag |= (part & 0x7FL) << shift;
      if (part >= 0) {
        at = next;
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new IOException("a number is too long");
  }

  @Override
  public int readInt() throws IOException {
    long number = readLong();
    if (number != (int) number) {
      throw new IOException(number + " is not an int");
    }
    return (int) number;
  }

  @Override
  public void readNull() {}

  @Override
  public boolean readBoolean() throws IOException {
    return frame[take(1)] == 1;
  }

  @Override
  public float readFloat() throws IOException {
    return littleEndian(Float.BYTES).getFloat();
  }

  @Override
  public double readDouble() throws IOException {
    return littleEndian(Double.BYTES).getDouble();
  }

  @Override
  public Utf8 readString(@Nullable Utf8 old) throws IOException {
    return new Utf8(sized());
  }

  @Override
  public String readString() throws IOException {
    return readString(null).toString();
  }

  @Override
  public void skipString() throws IOException {
    take(readLong());
  }

  @Override
  public ByteBuffer readBytes(@Nullable ByteBuffer old) throws IOException {
    return ByteBuffer.wrap(sized());
  }

  @Override
  public void skipBytes() throws IOException {
    take(readLong());
  }

  @Override
  public void readFixed(byte[] bytes, int start, int length) throws IOException {
    System.arraycopy(frame, take(length), bytes, start, length);
  }

  @Override
  public void skipFixed(int length) throws IOException {
    take(length);
  }

  @Override
  public int readEnum() throws IOException {
    return readInt();
  }

  @Override
  public int readIndex() throws IOException {
    return readInt();
  }

  @Override
  public long readArrayStart() throws IOException {
    return items();
  }

  @Override
  public long arrayNext() throws IOException {
    return items();
  }

  @Override
  public long skipArray() throws IOException {
    return items();
  }

  @Override
  public long readMapStart() throws IOException {
    return items();
  }

  @Override
  public long mapNext() throws IOException {
    return items();
  }

  @Override
  public long skipMap() throws IOException {
    return items();
  }
}
