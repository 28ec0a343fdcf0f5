package io.evenkeel.cli.analysis;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why the partitions are as they are, and what to do. Its text is safe for a terminal.
 *
 * @param next the command to type, if there is anything to do
 */
record Verdict(Cause cause, List<String> paragraphs, @Nullable String next) {
  enum Cause {
    EMPTY("There are no records"),
    EVEN("The partitions are even"),
    NO_KEYS("Most records have no key"),
    COLLAPSED_HASH("The hash collapses"),
    WRITER("The writer's placement is uneven"),
    HOT_KEY("A hot key"),
    TOO_FEW_KEYS("Too few keys"),
    COLLISIONS("Heavy keys share partitions"),
    BURSTS("Keys are hot in turn"),
    BYPASSED("Writers bypass the plan"),
    STALE_PLAN("The plan is out of date"),
    UNSAFE_PLAN("The plan defeats compaction"),
    TOO_EARLY("It is too early to tell"),
    UNEVEN_CONSUMERS("Even partitions sit on uneven consumers");

    final String headline;

    Cause(String headline) {
      this.headline = headline;
    }

    String id() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  boolean isFine() {
    return cause == Cause.EVEN || cause == Cause.EMPTY;
  }
}
