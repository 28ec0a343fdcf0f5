package io.evenkeel.streams.internals.time;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * What the steps behind one input, a shuffle or a declared source, need of event time. They say so
 * as they are added, and the input's {@link Gate} asks when the topology is built. If none does,
 * the gate has no store and nothing waits.
 */
public final class Alignment {
  private final boolean shuffled;
  private final List<Panes> windows = new ArrayList<>();
  private final List<Alignment> downstream = new ArrayList<>();

  /** This input and those that it is joined to, however indirectly. They all share this set. */
  private Set<Alignment> joined = new HashSet<>(Set.of(this));

  private boolean needsOrder;
  private boolean hasKeyedState;
  private boolean feedsTable;

  private Alignment(boolean shuffled) {
    this.shuffled = shuffled;
  }

  public static Alignment ofShuffle() {
    return new Alignment(true);
  }

  /** A source waits only if it is joined to a shuffle. */
  public static Alignment ofSource() {
    return new Alignment(false);
  }

  public boolean isShuffled() {
    return shuffled;
  }

  /** A shuffle behind this input. If that one waits, this one must give it records in order. */
  public Alignment thenShuffle() {
    Alignment next = ofShuffle();
    downstream.add(next);
    return next;
  }

  /** Records must come in the order of their times. */
  public Alignment needOrder() {
    needsOrder = true;
    return this;
  }

  /** No record may close one of these windows while a sender still has it open. */
  public Alignment needWindows(TimeWindows those) {
    windows.add(new Panes(those));
    return this;
  }

  /** The records of both inputs must come in one order of time. */
  public void joinTo(Alignment other) {
    needOrder();
    other.needOrder();
    joined.addAll(other.joined);
    joined.forEach(input -> input.joined = joined);
  }

  /** Notes that a step keeps state by key, so that a misplaced record would do harm. */
  public void keepStateByKey() {
    hasKeyedState = true;
  }

  public boolean hasKeyedState() {
    return hasKeyedState;
  }

  /** Notes that this input updates a table: of two records with one time, its record goes first. */
  public Alignment feedTable() {
    feedsTable = true;
    return this;
  }

  boolean feedsTable() {
    return feedsTable;
  }

  public boolean waits() {
    return (isExact() || !windows.isEmpty()) && joined.stream().anyMatch(input -> input.shuffled);
  }

  boolean isExact() {
    return needsOrder || downstream.stream().anyMatch(Alignment::waits);
  }

  /** From a watermark to the time below which records may pass. */
  LongUnaryOperator limit() {
    if (isExact() || windows.isEmpty()) {
      return LongUnaryOperator.identity();
    }
    return time -> windows.stream().mapToLong(panes -> panes.nextClose(time)).min().orElseThrow();
  }
}
