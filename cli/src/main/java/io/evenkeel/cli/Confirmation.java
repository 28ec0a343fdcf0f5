package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Standing;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.writers.PlacementEvidence;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Watches the records that are written under a new version, to see that the cure has taken. */
final class Confirmation {
  private static final Duration LONGEST = Duration.ofSeconds(10);
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(2);
  private static final int RECORDS_PER_PARTITION = 500;

  private Confirmation() {}

  /** Says what it saw, and returns false if writers bypass the version. */
  static boolean watch(TopicSource topic, PlanVersion version, Console console) {
    console.out().flush();
    Threads.pause(Standing.TAKE_UP.toMillis());
    PlacementEvidence seen =
        Standing.evidence(topic, version.plan(), scan -> next(scan, topic.partitions()));
    if (seen.records() == 0) {
      console.say(
          "Nothing is being written, so the cure is not confirmed. Run analyze once there is traffic.");
      return true;
    }
    Standing standing = Standing.judged(version, seen, null);
    switch (standing.writers()) {
      case FOLLOW ->
          console.say(
              "Confirmed: the %s written since follow it, with a skew of %s."
                  .formatted(Text.count(seen.records(), "record"), Text.ratio(seen.skew())));
      case BYPASS ->
          console.note(
              "Not confirmed. "
                  + standing.finding()
                  + (version.keepsOrder()
                      ? " A producer that is no PlannedProducer keeps its old plan, and cannot send once it restarts. Change it now, or roll back with --allow-moves."
                      : " 'evenkeel audit' says who wrote them."));
      default -> console.say("Not confirmed. " + standing.finding());
    }
    return standing.writers() != Standing.Writers.BYPASS;
  }

  /** The offsets that are written from now until there are enough. */
  private static Offsets next(TopicScan scan, int partitions) {
    long[] start = scan.held(partitions).until();
    Supplier<Offsets> added = () -> scan.held(partitions).startingAt(p -> start[p]);
    if (Threads.retry(
            LONGEST_SILENCE, () -> Optional.of(added.get()).filter(some -> some.size() > 0))
        .isPresent()) {
      Threads.retry(
          LONGEST,
          () ->
              Optional.of(added.get())
                  .filter(some -> some.size() >= (long) RECORDS_PER_PARTITION * partitions));
    }
    return added.get();
  }
}
