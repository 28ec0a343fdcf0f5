package io.evenkeel.streams.internals.time;

import io.evenkeel.internals.RefCounted;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * The gates of one task. They release their records in one order of time, so that a join or a
 * cogroup behind them sees its inputs as it would have seen them live.
 */
final class GateGroup {
  private static final RefCounted<List<Object>, GateGroup> TASKS = new RefCounted<>();

  /** After this long with no progress, the group looks less often. */
  private static final long RELAX_AFTER_MS = 10_000;

  /** The clock is read once for so many records. */
  private static final int BATCH = 32;

  private final List<Object> identity;
  private final ProcessingContext context;
  private final boolean aligns;
  private final Watermark watermark;
  private final Ticker ticker;
  private final List<Gate<?, ?>> gates = new ArrayList<>();

  /** Whether another holder waits for what these gates release. */
  private boolean awaited;

  private long time = Watermark.NEVER;

  /** Records that are due before this may pass. */
  private long limit;

  private long wanted = Watermark.NEVER;
  private long lastProgress;

  private GateGroup(List<Object> identity, ProcessingContext context, String gate, boolean aligns) {
    this.identity = identity;
    this.context = context;
    this.aligns = aligns;
    this.limit = aligns ? 0 : Long.MAX_VALUE;
    this.watermark = Watermark.of(context, gate, Idleness.BY_AGE);
    this.ticker = new Ticker(context, this::tick);
    ticker.within(Ticker.LOOK_MS);
  }

  /** Call this from the gate's {@code init}. */
  static GateGroup join(ProcessingContext context, Gate<?, ?> gate) {
    Dataflow flow = Dataflow.of(context);
    Dataflow.Inputs inputs = flow.inputsOf(flow.node(gate.name()));
    List<Object> identity = List.of(context, inputs);
    GateGroup group =
        TASKS.acquire(
            identity, () -> new GateGroup(identity, context, gate.name(), inputs.needAlignment()));
    group.awaited |= flow.isAwaited(flow.node(gate.name()));
    group.gates.add(gate.feedsTable() ? 0 : group.gates.size(), gate);
    return group;
  }

  void leave(Gate<?, ?> gate) {
    gates.remove(gate);
    if (TASKS.release(identity)) {
      watermark.close();
      ticker.close();
    }
  }

  long watermark() {
    return time;
  }

  /** Whether a record may pass at once. If not, the gate must hold it. */
  boolean admit(Gate<?, ?> gate, long due) {
    watermark.received(gate.name());
    if (due < limit && due < first().earliest()) {
      return true;
    }
    lastProgress = context.currentSystemTimeMs();
    if (due <= lastProgress) {
      wanted = Math.max(wanted, gate.watermarkFor(due));
    }
    ticker.within(Ticker.LOOK_MS);
    return false;
  }

  private void tick(long now) {
    // Set first, since an exception handler may skip the rest of this tick.
    ticker.within(Ticker.RELAXED_MS);
    if (!first().isReady()) {
      ticker.within(Ticker.LOOK_MS);
      return;
    }
    boolean busy = first().earliest() != Long.MAX_VALUE;
    for (Gate<?, ?> gate : gates) {
      busy |= gate.sweep(watermark);
    }
    try {
      if (busy) {
        advance(now);
        ticker.within(
            release(now)
                ? 1
                : now - lastProgress < RELAX_AFTER_MS ? Ticker.LOOK_MS : Ticker.RELAXED_MS);
        // Once nothing is held, a commit lets the store be emptied.
        if (awaited || first().earliest() == Long.MAX_VALUE) {
          ticker.requestCommit(now);
        }
      } else {
        ticker.cancel();
      }
    } finally {
      gates.forEach(Gate::publish);
    }
  }

  private void advance(long now) {
    Gate<?, ?> first = first();
    if (first.earliest() <= now && first.watermarkFor(first.earliest()) > wanted) {
      // It was held before the task started, or was in the future when it came.
      wanted = first.watermarkFor(Math.min(first.latest(), now));
      lastProgress = now;
    }
    time = watermark.advance(wanted);
    if (aligns) {
      limit = gates.stream().mapToLong(gate -> gate.limit(time)).min().orElseThrow();
    }
  }

  /** Returns whether the task's turn ended before all that is due had left. */
  private boolean release(long now) {
    long deadline = System.nanoTime() + watermark.turn().toNanos();
    for (int released = 1; ; released++) {
      Gate<?, ?> first = first();
      if (first.earliest() >= limit) {
        return false;
      }
      lastProgress = now;
      first.releaseOne();
      if (released % BATCH == 0 && System.nanoTime() - deadline > 0) {
        return true;
      }
    }
  }

  private Gate<?, ?> first() {
    Gate<?, ?> first = gates.get(0);
    for (int i = 1; i < gates.size(); i++) {
      first = gates.get(i).earliest() < first.earliest() ? gates.get(i) : first;
    }
    return first;
  }
}
