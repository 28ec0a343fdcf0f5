package io.evenkeel.topic;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import java.util.Arrays;

/** Small plans for string keys. */
public final class TestPlans {
  private static final KeySpec SPEC = KeySpec.parse("key string");

  private TestPlans() {}

  public static Plan range(String... bounds) {
    return Plan.range(SPEC, Arrays.stream(bounds).map(bound -> Key.of(SPEC, bound)).toList());
  }

  public static Plan spread(String key, int over, int partitions) {
    return Strategy.hash(partitions).spread(key, over).plan();
  }

  public static Plan isolate(String key, int partitions) {
    return Strategy.hash(partitions).isolate(key).plan();
  }
}
