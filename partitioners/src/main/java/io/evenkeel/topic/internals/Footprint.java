package io.evenkeel.topic.internals;

import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a balanced shuffle says of itself with each version of its plan, so that a tool can steer
 * and grow it. The plan has the name of its repartition topic.
 *
 * @param topicId of that topic, which a reset changes
 * @param partitions how many that topic has
 * @param inputs the topics whose size it takes; none if its topology gives the size
 * @param changelogs those of its stores, which must always have its size
 * @param outputs the topics that its tasks write in place, which must have its size or more
 * @param obstacle why it cannot grow; empty if it can
 */
public record Footprint(
    String application,
    String topicId,
    int partitions,
    List<String> inputs,
    List<String> changelogs,
    List<String> outputs,
    String obstacle) {

  private static final String APPLICATION = "application";
  private static final String TOPIC_ID = "topic-id";
  private static final String FIRST = "first";
  private static final String PARTITIONS = "partitions";
  private static final String INPUTS = "inputs";
  private static final String CHANGELOGS = "changelogs";
  private static final String OUTPUTS = "outputs";
  private static final String OBSTACLE = "obstacle";

  /** Present if a balanced shuffle follows the version that has this provenance. */
  public static Optional<Footprint> of(Provenance provenance) {
    Map<String, String> notes = provenance.operator();
    return Optional.ofNullable(notes.get(APPLICATION))
        .map(
            application ->
                new Footprint(
                    application,
                    notes.getOrDefault(TOPIC_ID, ""),
                    Integer.parseInt(notes.getOrDefault(PARTITIONS, "1")),
                    topics(notes, INPUTS),
                    topics(notes, CHANGELOGS),
                    topics(notes, OUTPUTS),
                    notes.getOrDefault(OBSTACLE, "")));
  }

  /** Refuses a plan under which a key's state would have no one owner. */
  public static void requireFollowable(Plan plan) {
    if (!plan.keepsKeysWhole()) {
      throw new PlanException(
          "A balanced shuffle keeps each record key on one task, so its plan can neither spread a key nor read a value or a header. Isolate hot keys instead.");
    }
  }

  public Provenance toProvenance(boolean automatic) {
    return new Provenance(
        null,
        null,
        automatic,
        Map.of(
            APPLICATION,
            application,
            TOPIC_ID,
            topicId,
            PARTITIONS,
            Integer.toString(partitions),
            INPUTS,
            String.join(",", inputs),
            CHANGELOGS,
            String.join(",", changelogs),
            OUTPUTS,
            String.join(",", outputs),
            OBSTACLE,
            obstacle));
  }

  /** For the version with which an application starts afresh. Those before it no longer count. */
  public Provenance toFirstProvenance() {
    Map<String, String> notes = new HashMap<>(toProvenance(true).operator());
    notes.put(FIRST, "");
    return new Provenance(null, null, true, notes);
  }

  public static boolean isFirst(Provenance provenance) {
    return provenance.operator().containsKey(FIRST);
  }

  private static List<String> topics(Map<String, String> notes, String name) {
    String listed = notes.getOrDefault(name, "");
    return listed.isEmpty() ? List.of() : List.of(listed.split(","));
  }
}
