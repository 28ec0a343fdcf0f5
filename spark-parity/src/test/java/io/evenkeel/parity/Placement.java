package io.evenkeel.parity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.fail;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Checks where a plan puts keys, along each of the ways that a key can come. */
final class Placement {
  private final KeySpec spec;
  private final Router router;

  Placement(Plan plan) {
    this.spec = plan.keySpec();
    this.router = plan.router();
  }

  void expect(int spark, Object... values) {
    Key key = Key.of(spec, values);
    check(spark, router.partition(key), values, "a Key");
    check(spark, router.partition("t", recordKey(values), null, null, null), values, "an object");
    // Bytes that start with 0 or 1 could be a schema id, and are refused as a string.
    if (values.length == 1
        && spec.isTyped()
        && values[0] instanceof String text
        && text.compareTo("\2") > 0
        && UTF_8.newEncoder().canEncode(text)) {
      check(spark, router.partition("t", null, text.getBytes(UTF_8), null, null), values, "bytes");
    }
  }

  private Object recordKey(Object[] values) {
    if (values.length == 1 && !(values[0] instanceof Map)) {
      return values[0];
    }
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      fields.put(spec.columns().get(i).name(), values[i]);
    }
    return fields;
  }

  private void check(int spark, int ours, Object[] values, String carrier) {
    if (spark != ours) {
      fail(
          "Under \"%s\" Spark puts %s in %d, but as %s it goes to %d.",
          spec, Arrays.deepToString(values), spark, carrier, ours);
    }
  }
}
