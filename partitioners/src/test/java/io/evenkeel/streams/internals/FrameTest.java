package io.evenkeel.streams.internals;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameTest {
  private static final String GOLDEN =
      "01"
          + "42"
          + "00000007"
          + "fffffffffffffffe"
          + "000000020a0b"
          + "ffffffff"
          + "00000002"
          + "0000000161"
          + "0000000101"
          + "00000002c3a9"
          + "ffffffff";

  private enum Sample implements Frame.Tag {
    FIRST('Z'),
    SECOND('B');

    private final byte code;

    Sample(char code) {
      this.code = (byte) code;
    }

    @Override
    public byte code() {
      return code;
    }
  }

  private final Headers headers = Frame.noHeaders().add("a", new byte[] {1}).add("é", null);

  @Test
  void writesFormatOne() {
    Frame frame =
        Frame.create()
            .putTag(Sample.SECOND)
            .putInt(7)
            .putLong(-2)
            .putBytes(new byte[] {10, 11})
            .putBytes(null)
            .putHeaders(headers);

    assertThat(HexFormat.of().formatHex(frame.toBytes())).isEqualTo(GOLDEN);
  }

  @Test
  void readsFormatOne() {
    Frame frame = Frame.read(HexFormat.of().parseHex(GOLDEN));

    assertThat(frame.getTag(Sample.class)).isEqualTo(Sample.SECOND);
    assertThat(frame.getInt()).isEqualTo(7);
    assertThat(frame.getLong()).isEqualTo(-2);
    assertThat(frame.getBytes()).containsExactly(10, 11);
    assertThat(frame.getNullableBytes()).isNull();
    assertThat(frame.getHeaders()).isEqualTo(headers);
  }

  @ParameterizedTest
  @CsvSource({
    "join.SkewJoin$Row, INLINE=I UPDATE=U KEPT=K",
    "sort.SortSender$Message, RECORD=R WATERMARK=W"
  })
  void releasedTagsKeepTheirCodes(String type, String codes) throws ClassNotFoundException {
    Object[] tags = Class.forName(Frame.class.getPackageName() + "." + type).getEnumConstants();

    assertThat(Arrays.stream(tags).map(tag -> tag + "=" + (char) ((Frame.Tag) tag).code()))
        .contains(codes.split(" "));
  }

  @Test
  void growsToHoldALargeField() {
    byte[] large = new byte[100_000];
    new Random(1).nextBytes(large);

    assertThat(Frame.read(Frame.create().putBytes(large).toBytes()).getBytes()).isEqualTo(large);
  }

  @Test
  void refusesAnotherFormatOrTagWithTheRemedy() {
    assertThatThrownBy(() -> Frame.read(new byte[] {2}))
        .hasMessageContaining("Run the release that wrote it");
    assertThatThrownBy(() -> Frame.read(new byte[0])).isInstanceOf(SerializationException.class);
    assertThatThrownBy(() -> Frame.read(new byte[] {1, 'F'}).getTag(Sample.class))
        .hasMessageContaining("a new name");
  }
}
