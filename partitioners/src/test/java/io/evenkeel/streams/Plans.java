package io.evenkeel.streams;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import java.util.List;
import java.util.stream.Stream;

/** Plans for string keys, on four partitions. */
final class Plans {
  static final KeySpec SPEC = KeySpec.parse("id string");
  static final Plan RANGES = range(SPEC, "g", "n", "t");

  /** The key {@code hot} is dealt over every partition. */
  static final Plan SPREAD =
      Plan.kafkaDefault(4)
          .withRule(
              Rule.spread(
                  Key.of(KeySpec.SERIALIZED_KEY, Driver.STRINGS.serializer().serialize("", "hot")),
                  List.of(0, 1, 2, 3)));

  private Plans() {}

  static Plan range(KeySpec spec, String... bounds) {
    return Plan.range(spec, Stream.of(bounds).map(bound -> Key.of(spec, bound)).toList());
  }
}
