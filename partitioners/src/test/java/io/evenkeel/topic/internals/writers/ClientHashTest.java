package io.evenkeel.topic.internals.writers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientHashTest {
  @Test
  void javaAndLibrdkafkaDisagree() {
    byte[] key = "TT0124".getBytes(UTF_8);
    assertThat(ClientHash.MURMUR2.partition(key, 15)).isEqualTo(10);
    assertThat(ClientHash.CRC.partition(key, 15)).isEqualTo(9);
  }

  @Test
  void crcIsUnsigned() {
    assertThat(ClientHash.CRC.partition("123456789".getBytes(UTF_8), 1000))
        .isEqualTo(0xcbf43926L % 1000);
  }

  @Test
  void saramasTwoPartitionersDifferOnANegativeHash() {
    byte[] key = "foobar".getBytes(UTF_8);
    int published = 0xbf9cf968;
    assertThat(ClientHash.SARAMA.partition(key, 1000)).isEqualTo(-published % 1000);
    assertThat(ClientHash.SARAMA_REFERENCE.partition(key, 1000)).isEqualTo(0x3f9cf968 % 1000);
  }

  /** Values from running KafkaJS 2.2.4's LegacyPartitioner. */
  @ParameterizedTest
  @CsvSource({
    "'', 684",
    "a, 815",
    "ab, 235",
    "abc, 907",
    "abcd, 264",
    "tenant-42, 294",
    "'a much longer key, with é', 97"
  })
  void kafkaJsLosesBitsInDoubles(String key, int partition) {
    assertThat(ClientHash.KAFKAJS_LEGACY.partition(key.getBytes(UTF_8), 1000)).isEqualTo(partition);
  }

  @Test
  void springTakesTheAbsoluteValueOfHashCode() {
    assertThat(ClientHash.SPRING_STRING.partition("user-42".getBytes(UTF_8), 12))
        .isEqualTo(147182656 % 12);
    assertThat(ClientHash.SPRING_NUMBER.partition(ByteBuffer.allocate(4).putInt(-7).array(), 12))
        .isEqualTo(7);
    assertThat(ClientHash.SPRING_NUMBER.partition(new byte[3], 12)).isEqualTo(ClientHash.NOWHERE);
  }
}
