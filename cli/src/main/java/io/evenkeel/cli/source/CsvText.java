package io.evenkeel.cli.source;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * A file's text, unzipped and without its byte-order mark, whose start can be looked at first.
 *
 * <p>It ends with an added {@link #END}. The parser lets a quote that is never closed take in the
 * rest of the file without complaint, and that shows by the cell's taking in this too.
 */
final class CsvText extends Reader {
  static final String END = "\n\n";

  private static final int START_CHARS = 256 << 10;
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final char BYTE_ORDER_MARK = 0xfeff;

  private final Counted bytes;
  private final Reader decoded;
  private final String start;
  private final Queue<Reader> parts;

  CsvText(InputStream file, Charset charset) throws IOException {
    bytes = new Counted(file);
    PushbackInputStream in = new PushbackInputStream(bytes, GZIP_MAGIC.length);
    byte[] magic = in.readNBytes(GZIP_MAGIC.length);
    in.unread(magic);
    // The JDK's gzip takes a file that is cut off in a later member's header for a whole one.
    InputStream plain =
        Arrays.equals(magic, GZIP_MAGIC)
            ? GzipCompressorInputStream.builder()
                .setInputStream(new BufferedInputStream(in, 64 << 10))
                .setDecompressConcatenated(true)
                .get()
            : in;
    decoded = new InputStreamReader(plain, charset.newDecoder());
    CharBuffer first = CharBuffer.allocate(START_CHARS);
    while (first.hasRemaining() && decoded.read(first) >= 0) {}
    first.flip();
    start =
        first.position(first.hasRemaining() && first.get(0) == BYTE_ORDER_MARK ? 1 : 0).toString();
    parts = new ArrayDeque<>(List.of(new StringReader(start), decoded, new StringReader(END)));
  }

  String start() {
    return start;
  }

  long bytesRead() {
    return bytes.count;
  }

  boolean hasEnded() {
    return parts.isEmpty();
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    for (; !parts.isEmpty(); parts.remove()) {
      int count = parts.element().read(buffer, offset, length);
      if (count >= 0) {
        return count;
      }
    }
    return -1;
  }

  @Override
  public void close() throws IOException {
    decoded.close();
  }

  private static final class Counted extends FilterInputStream {
    long count;

    Counted(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int read = in.read(buffer, offset, length);
      count += Math.max(0, read);
      return read;
    }
  }
}
