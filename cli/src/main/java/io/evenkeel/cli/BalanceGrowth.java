package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanStore;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;

/**
 * Gives a balanced shuffle more partitions. Its topics grow in one request, since Streams refuses a
 * changelog of another size than its tasks' input. The application itself then moves keys to them.
 */
record BalanceGrowth(
    PlanStore store, String shuffle, Footprint footprint, int partitions, List<String> topics) {
  /**
   * Finds the topics that are too small. After an interruption, these are the ones that were left.
   */
  static BalanceGrowth of(PlanStore store, String shuffle, Footprint footprint, int partitions) {
    TopicInspector cluster = store.inspector();
    List<String> topics =
        Stream.of(List.of(shuffle), footprint.changelogs(), footprint.inputs(), footprint.outputs())
            .flatMap(List::stream)
            .distinct()
            .filter(
                topic ->
                    cluster
                        .find(topic, AclOperation.ALTER)
                        .filter(found -> found.partitions().size() < partitions)
                        .isPresent())
            .toList();
    return new BalanceGrowth(store, shuffle, footprint, partitions, topics);
  }

  /** Returns whether it has gone ahead, and not only previewed. */
  boolean run(Moves moves, Console console) {
    int existing = store.inspector().partitionCount(shuffle);

    if (partitions < existing) {
      throw new BadInputException(
          "%s has %d partitions, and Kafka cannot take any away.".formatted(shuffle, existing));
    } else if (!footprint.obstacle().isEmpty()) {
      throw new PlanTopicException(
          "%s cannot grow, as %s.".formatted(shuffle, footprint.obstacle()));
    }
    console.say(
        "These topics grow to %d partitions, which cannot be undone:".formatted(partitions));
    topics.forEach(topic -> console.say("  " + topic));
    for (String input : movedInputs()) {
      if (store.inspector().isCompacted(input) || moves == Moves.KEEP_ORDER) {
        throw new PlanTopicException(
            "No plan governs the input %s, so growing it moves its producers' keys. Put them under a plan first%s."
                .formatted(
                    input,
                    store.inspector().isCompacted(input)
                        ? ", as it is compacted"
                        : ", or use " + Consent.ALLOW));
      }
      console.say(
          "The producers of %s will move keys, whose order across that moment is lost."
              .formatted(input));
    }
    boolean live = !footprint.inputs().isEmpty();
    if (moves == Moves.REFUSE) {
      console.say(live ? "The application can go on running." : "Stop the application first.");
      return false;
    } else if (!live
        && store
            .inspector()
            .liveGroupsWithout(any -> false, shuffle)
            .contains(footprint.application())) {
      throw new PlanTopicException(
          "%s is running, and its topology fixes the number of partitions, so growing would stop it. Stop every instance, and run this again once their sessions have timed out."
              .formatted(footprint.application()));
    }
    store.inspector().grow(topics, partitions);
    console.say(
        live
            ? "Done. The application moves keys and their state to the new partitions as soon as it has tasks for them."
            : "Done. Start the application with a strategy over %d partitions; it moves keys and their state to the new ones."
                .formatted(partitions));
    return true;
  }

  /** The consent that it takes. */
  String consent() {
    return movedInputs().isEmpty() ? Consent.KEEP : Consent.ALLOW;
  }

  private List<String> movedInputs() {
    return topics.stream()
        .filter(footprint.inputs()::contains)
        .filter(input -> store.active(input).isEmpty())
        .toList();
  }
}
