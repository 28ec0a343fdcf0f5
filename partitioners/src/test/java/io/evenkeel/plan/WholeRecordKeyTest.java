package io.evenkeel.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.avro.Avros;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.Test;

/** The router's short cut for a whole key that is a record, against the key reader. */
class WholeRecordKeyTest {
  private static final Schema FIRST =
      Avros.recordSchema(
          "Key", "name:['null','string']", "at:{'type':'long','logicalType':'timestamp-millis'}");
  private static final Schema SWAPPED = Avros.recordSchema("Key", "at:'int'", "name:'string'");
  private static final Schema NESTED =
      Avros.recordSchema("Outer", "inner:" + SWAPPED, "tags:{'type':'array','items':'string'}");
  private static final Schema EMPTY = Avros.recordSchema("Key");

  record Typed(String name, Optional<Long> at) {}

  record Untyped(Object name) {}

  private final Random random = new Random(1);

  @Test
  void placesAsTheKeyReaderDoesWhileShapesChange() {
    Router router = Plan.hash(KeyHash.SQL, KeySpec.WHOLE_KEY, 1000).router();
    Set<Integer> used = new HashSet<>();

    for (int i = 0, shape = 0; i < 5000; i++) {
      shape = random.nextInt(4) == 0 ? random.nextInt(7) : shape;
      RecordView record = new RecordView("t", key(shape), null, null, null, null);
      int partition = router.partition(record);

      assertThat(partition)
          .as("%s", record.key())
          .isEqualTo(router.partition(router.keyOf(record)));
      used.add(partition);
    }
    assertThat(used).hasSizeGreaterThan(50);
  }

  private Object key(int shape) {
    String name = "name" + random.nextInt(4);
    int at = random.nextInt(4);
    return switch (shape) {
      case 0 -> Avros.record(FIRST, at == 0 ? null : new Utf8(name), (long) at);
      case 1 -> Avros.record(SWAPPED, at, name);
      case 2 -> Avros.record(NESTED, Avros.record(SWAPPED, at, name), List.of(name));
      case 3 -> Avros.record(EMPTY);
      case 4 -> new Typed(name, at == 0 ? Optional.empty() : Optional.of((long) at));
      case 5 -> new Untyped(at == 0 ? name : at);
      default -> Optional.of(new Typed(name, Optional.empty()));
    };
  }
}
