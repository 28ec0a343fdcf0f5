package io.evenkeel.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class RouterTest {
  private static final KeySpec TEXT = KeySpec.parse("k string");
  private static final KeySpec NUMBER = KeySpec.parse("k bigint");

  @Test
  void agreesWithAPlainReadingOfThePlanFromObjectsAndFromBytes() {
    RandomPlans random = new RandomPlans(1);
    AtomicReference<Object> decoded = new AtomicReference<>();
    for (int round = 0; round < 600; round++) {
      Plan plan = random.plan();
      Router router = plan.router();
      Router ofStrings = plan.router(Decoding.NONE.withKeySerializer(StringSerializer.class));
      Router decoding =
          plan.router(Decoding.NONE.withKeyDeserializer((topic, bytes) -> decoded.get()));
      KeyReader reader = KeyReader.of(plan.keySpec(), Decoding.NONE);
      for (int i = 0; i < 200; i++) {
        Object[] values = random.values(plan.keySpec());
        Key key = Key.of(plan.keySpec(), values);
        Object object = record(values);
        byte[] bytes = serialized(object);
        List<Integer> found =
            new ArrayList<>(List.of(router.partition("t", object, null, null, null)));
        if (bytes != null) {
          found.add(
              (object instanceof String ? ofStrings : router)
                  .partition("t", object, bytes, null, null));
        }
        // Text that starts as a registry's frame does is refused, unless it comes as a String.
        if (bytes != null && !(object instanceof String && SchemaId.startsFrame(bytes))) {
          RecordView stored = new RecordView("t", null, bytes, null, null, null);
          found.addAll(
              List.of(
                  router.partition(stored),
                  router.partition("t", bytes, bytes, null, null),
                  router.partition(reader.read(stored))));
        }
        if (object != null) {
          decoded.set(object);
          found.add(decoding.partition("t", null, new byte[1], null, null));
        }
        List<Integer> expected = plainly(plan, key);
        if (!router.partitionsOf(key).equals(expected) || !expected.containsAll(found)) {
          throw new AssertionError(
              "%s went to %s and %s, not to %s, under %s"
                  .formatted(key, router.partitionsOf(key), found, expected, plan.toJson()));
        }
      }
    }
  }

  @Test
  void aViewsHeadersReachTheDeserializers() {
    Deserializer<String> fromHeader =
        new Deserializer<>() {
          @Override
          public String deserialize(String topic, byte[] bytes) {
            return "no headers";
          }

          @Override
          public String deserialize(String topic, Headers headers, byte[] bytes) {
            return new String(headers.lastHeader("as").value(), UTF_8);
          }
        };
    Router router =
        Plan.range(TEXT, List.of(Key.of(TEXT, "m")))
            .router(Decoding.NONE.withKeyDeserializer(fromHeader));
    ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("t", 0, 0, new byte[1], null);
    record.headers().add("as", "a".getBytes(UTF_8));

    assertThat(router.partition(RecordView.of(record))).isZero();
    assertThat(router.partition("t", null, record.key(), null, null)).isOne();
  }

  @Test
  void aKeyOnABoundGoesToTheLowerSide() {
    Router router = Plan.range(NUMBER, List.of(Key.of(NUMBER, 4), Key.of(NUMBER, 7))).router();

    assertThat(IntStream.rangeClosed(1, 10).map(k -> router.partition(Key.of(NUMBER, k))))
        .containsExactly(0, 0, 0, 0, 1, 1, 1, 2, 2, 2);
  }

  @Test
  void theKafkaHashIsKafkasOwnPlacement() {
    Random random = new Random(2);
    Router raw = Plan.kafkaDefault(15).router();
    Router numbers = Plan.hash(KeyHash.KAFKA, NUMBER, 15).router();
    LongSerializer longs = new LongSerializer();
    for (int i = 0; i < 10_000; i++) {
      byte[] bytes = new byte[random.nextInt(40)];
      random.nextBytes(bytes);
      long number = random.nextLong();

      assertThat(raw.partition("t", new Object(), bytes, null, null))
          .isEqualTo(BuiltInPartitioner.partitionForKey(bytes, 15));
      assertThat(numbers.partition("t", number, null, null, null))
          .isEqualTo(BuiltInPartitioner.partitionForKey(longs.serialize("t", number), 15));
    }
  }

  @Test
  void aSpreadFollowsItsWeightsEvenIfEveryOtherAnswerIsDiscarded() {
    Key hot = Key.of(TEXT, "hot");
    Rule rule = new Rule(hot, Rule.Kind.SPREAD, List.of(0, 1, 2), List.of(1, 1, 2), false);
    Router router = Plan.hash(KeyHash.KAFKA, TEXT, 4).withRule(rule).router();

    int[] counts =
        count(
            4,
            () -> {
              router.partition(hot);
              return router.partition(hot);
            });

    assertThat(counts[0]).isBetween(990, 1010);
    assertThat(counts[1]).isBetween(990, 1010);
    assertThat(counts[3]).isZero();
  }

  @Test
  void aSubKeyStaysOnOneOfItsKeysPartitions() {
    Router router =
        Plan.hash(KeyHash.KAFKA, TEXT, 8)
            .withRule(Rule.spread(Key.of(TEXT, "hot"), List.of(1, 3, 5)))
            .withSubKey(KeySpec.parse("order"))
            .router();
    int[][] twice = new int[2][100];
    for (int[] placed : twice) {
      Arrays.setAll(
          placed, i -> router.partition("t", Map.of("k", "hot", "order", i), null, null, null));
    }

    assertThat(twice[0]).isEqualTo(twice[1]).containsOnly(1, 3, 5);
  }

  @Test
  void keylessRecordsAreDealtEvenlyAndAvoidIsolatedKeys() {
    Base base = new Base.Hash(KeyHash.KAFKA, List.of(0, 2));
    Plan plan = new Plan(TEXT, 3, base, List.of(Rule.isolate(Key.of(TEXT, "hot"), 1)), null);
    Router router = plan.router();

    int[] counts = count(3, () -> router.partition("t", null, null, "value", null));

    assertThat(counts[0]).isBetween(1990, 2010);
    assertThat(counts[1]).isZero();
  }

  @Test
  void aKeyThatDoesNotFitNamesTheColumnAndBothTypes() {
    Router router = Plan.range(NUMBER, List.of(Key.of(NUMBER, 4))).router();

    assertThatThrownBy(() -> router.partition("t", "four", null, null, null))
        .isInstanceOf(KeyException.class)
        .hasMessageContainingAll("Column k", "bigint", "string");
  }

  @Test
  void aFieldThatAJsonKeyLacksIsRefusedAndNotTakenForTheWholeText() {
    byte[] json = "{\"tenant\":\"acme\"}".getBytes(UTF_8);
    Router misspelt = Plan.hash(KeyHash.KAFKA, KeySpec.parse("tenat string"), 64).router();
    Router whole = Plan.hash(KeyHash.KAFKA, KeySpec.parse("key string"), 64).router();

    assertThatThrownBy(() -> misspelt.partition("t", json, json, null, null))
        .hasMessageContainingAll("tenat", "[tenant]");
    assertThat(whole.partition("t", json, json, null, null))
        .isEqualTo(BuiltInPartitioner.partitionForKey(json, 64));
  }

  @Test
  void scalarKeysAllocateNothing() {
    Decoding decoding = Decoding.NONE.withKeySerializer(StringSerializer.class);
    Rule spread = Rule.spread(Key.of(TEXT, "hot"), List.of(0, 1));
    Router[] ofText = {
      Plan.range(TEXT, List.of(Key.of(TEXT, "hot"))).withRule(spread).router(decoding),
      Plan.hash(KeyHash.KAFKA, TEXT, 4).withRule(spread).router(decoding),
      Plan.hash(KeyHash.SQL, KeySpec.WHOLE_KEY, 4).router(decoding),
      Plan.hash(KeyHash.RDD, KeySpec.WHOLE_KEY, 4).router(decoding)
    };
    Router ofNumbers = Plan.range(NUMBER, List.of(Key.of(NUMBER, 4))).router();
    byte[] text = "hot".getBytes(UTF_8);
    byte[] eight = new byte[8];
    Object number = 1L << 40;
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int rounds = 100_000;
    long before = 0;
    for (int i = -1; i < rounds; i++) {
      for (Router router : ofText) {
        router.partition("t", "hot", text, null, null);
      }
      ofText[0].partition("t", text, text, null, null);
      ofNumbers.partition("t", number, eight, null, null);
      ofNumbers.partition("t", eight, eight, null, null);
      before = i < 0 ? threads.getCurrentThreadAllocatedBytes() : before;
    }

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
  }

  private static int[] count(int partitions, IntSupplier route) {
    int[] counts = new int[partitions];
    for (int i = 0; i < 4000; i++) {
      counts[route.getAsInt()]++;
    }
    return counts;
  }

  private static Object record(Object[] values) {
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      fields.put("c" + i, values[i]);
    }
    return values.length == 1 ? values[0] : fields;
  }

  /** What Kafka's serializer for this class writes; null if it has none. */
  @SuppressWarnings("unchecked")
  private static byte[] serialized(Object key) {
    try {
      return key == null
          ? null
          : Serdes.serdeFrom((Class<Object>) key.getClass()).serializer().serialize("t", key);
    } catch (IllegalArgumentException noSerializer) {
      return null;
    }
  }

  private static List<Integer> plainly(Plan plan, Key key) {
    if (plan.dealsKeyless() && key.isAbsent()) {
      return plan.sharedPartitions();
    }
    for (Rule rule : plan.rules()) {
      // Kafka's and Java's hashes tell -0.0 from 0.0, though they are equal in order.
      if (rule.key().equals(key)
          && (!(plan.base() instanceof Base.Hash base)
              || base.hash().hash(key) == base.hash().hash(rule.key()))) {
        return rule.partitions();
      }
    }
    if (plan.base() instanceof Base.Hash base) {
      return List.of(base.slots().get(Math.floorMod(base.hash().hash(key), base.slots().size())));
    }
    List<Key> bounds = ((Base.Range) plan.base()).bounds();
    return List.of((int) bounds.stream().filter(bound -> bound.compareTo(key) < 0).count());
  }
}
