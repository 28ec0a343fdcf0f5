package io.evenkeel.hash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.FixedWidth;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.lang.management.ManagementFactory;
import java.time.DayOfWeek;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntSupplier;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class KeyHashTest {
  private static final int PARTITIONS = 997;
  private static final List<Class<?>> KAFKA_SERIALIZES =
      List.of(
          Boolean.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          String.class,
          UUID.class,
          byte[].class);

  @SuppressWarnings("unchecked")
  private static Serializer<Object> serializer(Object key) {
    return (Serializer<Object>) Serdes.serdeFrom(key.getClass()).serializer();
  }

  @Test
  void theKafkaHashIsKafkasOwnOfWhatItsSerializersWrite() {
    SplittableRandom random = new SplittableRandom(5);
    for (int i = 0; i < 2000; i++) {
      byte[] bytes = new byte[random.nextInt(20)];
      random.nextBytes(bytes);
      long number = random.nextLong();
      List<Object> keys =
          List.of(
              number > 0,
              (short) number,
              (int) number,
              number,
              (float) number,
              random.nextDouble(),
              new String(bytes, UTF_8),
              new UUID(number, i),
              bytes);
      for (Object key : keys) {
        assertThat(KeyHash.KAFKA.hash(Key.of(KeySpec.WHOLE_KEY, key)))
            .as("%s", key)
            .isEqualTo(Utils.toPositive(Utils.murmur2(serializer(key).serialize("t", key))));
      }
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.evenkeel.key.AwkwardKeys#scalars")
  void aRoutersShortCutsAgreeWithTheHashOfTheKey(String type, List<String> cells) {
    KeySpec spec = KeySpec.parse("k " + type);
    for (KeyHash hash : KeyHash.values()) {
      Router router = Plan.hash(hash, spec, PARTITIONS).router();
      // Under the kafka hash a record with no key is dealt, not hashed.
      for (String cell : cells.subList(Hashes.isOfBytes(hash) ? 1 : 0, cells.size())) {
        Key key = Key.parse(spec, singletonList(cell));
        Object object =
            StoredKey.value(key, 0) instanceof Long bits
                ? FixedWidth.toJava(key.type(0), bits)
                : StoredKey.value(key, 0);
        String expected = outcome(() -> hash.partition(key, PARTITIONS));

        assertThat(outcome(() -> router.partition("t", object, null, null, null)))
            .as("%s of %s", hash, cell)
            .isEqualTo(expected);
        if (object != null && KAFKA_SERIALIZES.contains(object.getClass())) {
          byte[] bytes = serializer(object).serialize("t", object);
          assertThat(outcome(() -> router.partition("t", null, bytes, null, null)))
              .as("%s of the bytes of %s", hash, cell)
              .isEqualTo(expected);
        }
      }
    }
  }

  private static String outcome(IntSupplier partition) {
    try {
      return "partition " + partition.getAsInt();
    } catch (KeyException refusal) {
      return refusal.getMessage();
    }
  }

  @ParameterizedTest
  @EnumSource
  void scalarKeysAreRoutedWithoutAllocating(KeyHash hash) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int calls = 10_000;
    for (Object key : List.of("user-42", 1234, 1L << 40, 0.1, new UUID(1, 2))) {
      if (hash == KeyHash.ICEBERG && key instanceof Double) {
        continue;
      }
      Serializer<Object> serializer = serializer(key);
      byte[] bytes = serializer.serialize("t", key);
      Router router =
          Plan.hash(hash, KeySpec.WHOLE_KEY, 12)
              .router(Decoding.NONE.withKeySerializer(serializer.getClass()));
      router.partition("t", key, bytes, null, null);

      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < calls; i++) {
        router.partition("t", key, bytes, null, null);
      }
      assertThat((threads.getCurrentThreadAllocatedBytes() - before) / calls)
          .as("%s", key)
          .isZero();
    }
  }

  record Pair(String a, int b) {}

  @Test
  void theRddHashRefusesWhatDiffersBetweenJvms() {
    Router router = Plan.hash(KeyHash.RDD, KeySpec.WHOLE_KEY, 12).router();
    for (Object key : List.of(DayOfWeek.MONDAY, new int[] {1}, new Object(), new Pair("a", 1))) {
      assertThatThrownBy(() -> router.partition("t", key, null, null, null))
          .isInstanceOf(KeyException.class)
          .hasMessageContaining("between JVMs");
    }
    assertThatThrownBy(() -> KeyHash.RDD.hash(Key.of(KeySpec.parse("a, b"), 1, DayOfWeek.MONDAY)))
        .hasMessageContaining("the enum java.time.DayOfWeek");
    assertThatThrownBy(() -> Hashes.of(KeyHash.RDD, DataType.BINARY, new byte[1], null))
        .hasMessageContaining("between JVMs");
  }

  @Test
  void anEnumDeclaredAStringGoesByItsName() {
    assertThat(KeyHash.RDD.hash(Key.of(KeySpec.parse("day string"), DayOfWeek.MONDAY)))
        .isEqualTo("MONDAY".hashCode());
  }

  @Test
  void anUnknownNameGetsTheKnownOnes() {
    assertThatThrownBy(() -> KeyHash.named("python"))
        .hasMessageContaining("kafka, sql, rdd, pyspark, pyspark-3.10");
  }
}
