package io.evenkeel.topic.internals;

import io.evenkeel.internals.Threads;
import io.evenkeel.internals.order.OrderSettings;
import io.evenkeel.key.internals.Values;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.OffsetSpec;

/** What a change of plan needs in order to keep each key's order. */
final class OrderedChange {
  private OrderedChange() {}

  /** Refuses a plan under which a key has no order. */
  static void requireOrderable(Plan plan) {
    if (plan.dealsInTurn()) {
      throw new PlanTopicException(
          "The plan deals a key in turn, which gives up its order. Isolate the key, or spread it by a sub-key.");
    }
  }

  /**
   * Refuses while a group reads the topic with no gate, unless the user has said that it needs
   * none.
   */
  static void requireGates(String topic, PlanStore store) {
    Set<String> groups =
        store
            .inspector()
            .liveGroupsWithout(id -> id.endsWith(OrderSettings.CLIENT_ID_SUFFIX), topic);
    store
        .settings()
        .text(PlanTopic.UNORDERED_GROUPS_CONFIG)
        .ifPresent(listed -> List.of(listed.split("\\s*,\\s*")).forEach(groups::remove));
    if (!groups.isEmpty()) {
      throw new PlanTopicException(
          "These groups read %s with no OrderedConsumer, and would see moved keys out of order: %s. Change their consumers, or name each that needs no order with --unordered-group (in Java, %s)."
              .formatted(
                  topic,
                  Values.clip(String.join(", ", groups), 2000),
                  PlanTopic.UNORDERED_GROUPS_CONFIG));
    }
  }

  /** Waits until the hand-over to the active version is over, and returns where the topic ends. */
  static List<Long> prepare(String topic, PlanVersion active, PlanStore store) {
    long age = Duration.between(active.publishedAt(), Instant.now()).toMillis();
    Threads.pause(Math.max(0, OrderSettings.SPACING.toMillis() - Math.max(0, age)));
    return List.copyOf(store.inspector().offsets(topic, OffsetSpec.latest()).values());
  }
}
