package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.handover.History.Move;
import io.evenkeel.streams.internals.handover.Message.Kind;
import io.evenkeel.streams.internals.handover.ParkedRecords.Lane;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Live state migration by forwarding, as one receiving task does it. It does no I/O of its own.
 *
 * <p>Each task learns of a version in its own time, and all messages share the repartition topic,
 * so those from one task to another stay in order. When version 5 moves a key from task A to task
 * B:
 *
 * <ol>
 *   <li>A sender that learns of 5 sends every task a <em>mark</em>, and the key's records to B.
 *   <li>A {@linkplain Export exports} the key's state. It forwards the older records that it still
 *       gets, the state first, so its backlog moves too. B takes those at once.
 *   <li>Once its export is over and it has a sender's mark, A <em>relays</em> that mark to B.
 *   <li>Until then B <em>parks</em> what that sender sends it directly, for the keys that A gave
 *       it.
 * </ol>
 *
 * <p>So a sender's records keep their order, and a late sender holds up none but its own. Versions
 * may overlap: A relays for 5 only when the sender's records of earlier moves have all come to it,
 * and none of them is parked.
 *
 * <p>Nor does A export for 5 before the state that it got in 4 has come, and that may lie behind a
 * backlog. So A then <em>reads ahead</em>: it puts the records in an inbox, as it does with
 * messages of a version that it does not know yet.
 */
final class Migration implements AutoCloseable {
  /** Punctuators can starve behind a backlog, so each record that is parked pays for this many. */
  private static final int REPLAYS_PER_PARKED = 2;

  /** The task around the protocol. */
  interface Output {
    /** Null if it has no key that can be read. Such a record stays where it is. */
    @Nullable Object keyOf(Message record);

    /** Gives a record to the user's steps. */
    void deliver(Message record);

    void send(int partition, Message message);

    /** Makes sure that the results so far are written before any that a new owner will make. */
    void flush();
  }

  private final int task;
  private final Ledger ledger;
  private final ParkedRecords parked;
  private final KeyedState state;
  private final Export export;
  private final Output output;
  private History history;

  /** For each sender, a version up to which every old owner has relayed its mark. */
  private int[] relayed = {};

  /** The lanes whose relay has come. */
  private final Deque<Lane> open = new ArrayDeque<>();

  /**
   * Whether a lane waits for a move that has been pruned, so that no record can be matched to it.
   */
  private boolean hasStaleLane;

  /** Whether the inbox may hold state, which nothing may overtake. */
  private boolean hasDeferredState;

  private Progress told = Progress.NONE;
  private volatile Ownership ownership;

  Migration(
      int task,
      Ledger ledger,
      ParkedRecords parked,
      KeyedState state,
      Output output,
      History history) {
    this.task = task;
    this.ledger = ledger;
    this.parked = parked;
    this.state = state;
    this.output = output;
    this.history = history;
    this.hasDeferredState = parked.has(Lane.INBOX);
    this.export = new Export(task, ledger, state, output, history);
    this.ownership = new Ownership(task, history, ledger.progress());
    openLanes();
  }

  History history() {
    return history;
  }

  /** For queries, from any thread. It tells of a version before any state leaves under it. */
  Ownership ownership() {
    return ownership;
  }

  void learn(History later) {
    history = later;
    ownership = new Ownership(task, history, ledger.progress());
    export.resume(history);
    openLanes();
  }

  void audit() {
    export.audit(history);
  }

  /**
   * Takes the topic's next message, and returns whether that may have made work for {@link
   * #advance}.
   */
  boolean accept(Message message) {
    long before = parked.size();
    boolean readsAhead = readsAhead();
    if (!parked.has(Lane.INBOX) && canTake(message) && !(readsAhead && message.isData())) {
      take(message);
    } else {
      defer(message);
    }
    if (parked.size() == before) {
      return !message.isData();
    }
    for (int i = 0; i < REPLAYS_PER_PARKED && !readsAhead; i++) {
      replayOne();
    }
    return true;
  }

  /**
   * Whether the topic should be read in preference to replaying, to get to the state that is
   * awaited.
   */
  boolean readsAhead() {
    return export.isBlocked(history) && !hasDeferredState;
  }

  /** Does what no message sets off, for as long as there is time. Returns whether more is ready. */
  boolean advance(BooleanSupplier hasTime) {
    boolean more = export.advance(history, hasTime);
    boolean replaying = true;
    while (replaying && hasTime.getAsBoolean()) {
      replaying = replayOne();
    }
    tell();
    return more || replaying;
  }

  boolean isExporting() {
    return ledger.isExporting();
  }

  /** The latest version whose state this task has all sent. */
  int exported() {
    return ledger.exported();
  }

  /** How many senders have been heard from. */
  int senders() {
    return (int) IntStream.range(0, ledger.senders()).filter(s -> ledger.mark(s) > 0).count();
  }

  /** The latest version whose moves are over here, for the senders that have been heard from. */
  int settled() {
    int settled =
        Math.min(ledger.exported(), parked.has(Lane.INBOX) ? history.floor() : history.latest());
    for (int sender = 0; sender < ledger.senders(); sender++) {
      if (ledger.mark(sender) > 0) {
        settled = Math.min(settled, Math.min(relayOf(sender), calmUpTo(sender)));
      }
    }
    return settled;
  }

  /** Whether no known move has anything left to bring here, or to take away. */
  boolean isQuiet() {
    return parked.size() == 0 && settled() == history.latest();
  }

  @Override
  public void close() {
    export.close();
  }

  private boolean canTake(Message message) {
    return message.version() <= history.latest() && !hasStaleLane;
  }

  /** State may overtake the inbox: any record of its key there is from before the key last left. */
  private void defer(Message message) {
    if (message.kind() == Kind.STATE
        && message.version() <= history.latest()
        && !hasDeferredState) {
      take(message);
      return;
    } else if (message.kind() == Kind.PROGRESS
        && message.version() <= history.latest()
        && !hasDeferredState) {
      ledger.addProgress(message.from(), new Progress(message.version(), List.of()));
    }
    hasDeferredState |= message.kind() == Kind.STATE;
    parked.add(Lane.INBOX, message);
  }

  private void take(Message message) {
    switch (message.kind()) {
      case RECORD -> parkOrPass(message);
      case FORWARDED -> pass(message);
      case STATE -> {
        byte[] entries =
            ledger.assemble(message.from(), Frame.read(requireNonNull(message.payload())));
        if (entries != null) {
          state.put(entries);
        }
      }
      case MARK -> ledger.setMark(message.from(), message.version());
      case PROGRESS -> {
        ledger.addProgress(
            message.from(), Progress.read(Frame.read(requireNonNull(message.payload()))));
        ownership = new Ownership(task, history, ledger.progress());
        openLanes();
      }
    }
  }

  private void parkOrPass(Message record) {
    int calm = calmUpTo(record.from());
    Object key = record.version() <= calm ? null : output.keyOf(record);
    Move move = key == null ? null : history.arrival(key, task, record.version(), calm);
    Lane lane = move == null ? null : new Lane(record.from(), move);
    if (lane != null && (parked.has(lane) || !isRelayed(lane))) {
      parked.add(lane, record);
    } else {
      pass(record);
    }
  }

  /** Forwards a record whose key has left since its version, and delivers any other. */
  private void pass(Message record) {
    Object key = record.version() < ledger.version() ? output.keyOf(record) : null;
    if (key != null) {
      for (int move = Math.max(record.version() + 1, history.floor());
          move <= ledger.version();
          move++) {
        int owner = history.owner(move, key);
        if (owner != task) {
          export.sendAhead(key, move, owner);
          output.send(owner, record.forwardedIn(move));
          return;
        }
      }
    }
    output.deliver(record);
  }

  private boolean replayOne() {
    Lane lane = open.peek();
    if (lane != null) {
      Message record = parked.remove(lane);
      if (!parked.has(lane)) {
        open.remove();
        hasStaleLane = open.stream().anyMatch(this::isStale);
      }
      pass(record);
      return true;
    } else if (parked.has(Lane.INBOX) && canTake(parked.head(Lane.INBOX))) {
      take(parked.remove(Lane.INBOX));
      hasDeferredState &= parked.has(Lane.INBOX);
      return true;
    }
    return false;
  }

  private void openLanes() {
    open.clear();
    parked.lanes().stream().filter(this::isRelayed).forEach(open::add);
    hasStaleLane = open.stream().anyMatch(this::isStale);
  }

  private boolean isRelayed(Lane lane) {
    return isStale(lane)
        || ledger.progressOf(lane.move().from()).relay(lane.sender()) >= lane.move().version();
  }

  private boolean isStale(Lane lane) {
    return lane.move().version() <= history.floor();
  }

  /** The latest version up to which no move holds up this sender's records. */
  private int calmUpTo(int sender) {
    int calm = relayedUpTo(sender);
    for (Lane lane : parked.lanesOf(sender)) {
      calm = Math.min(calm, lane.move().version() - 1);
    }
    return calm;
  }

  private int relayedUpTo(int sender) {
    relayed = sender < relayed.length ? relayed : Arrays.copyOf(relayed, sender + 1);
    int version = Math.max(relayed[sender], history.floor());
    while (version < history.latest() && hasEveryRelay(sender, version + 1)) {
      version++;
    }
    relayed[sender] = version;
    return version;
  }

  private boolean hasEveryRelay(int sender, int move) {
    for (int from : history.sources(move, task)) {
      if (ledger.progressOf(from).relay(sender) < move) {
        return false;
      }
    }
    return true;
  }

  /** The latest move in which this task will forward no more of a sender's records. */
  private int relayOf(int sender) {
    int move = Math.min(Math.min(ledger.mark(sender), ledger.exported()), relayedUpTo(sender) + 1);
    for (Lane lane : parked.lanesOf(sender)) {
      move = Math.min(move, parked.head(lane).version());
    }
    return move;
  }

  /** Sends this task's progress to the new owners of the moves that it has news of. */
  private void tell() {
    Progress now =
        new Progress(
            ledger.exported(),
            IntStream.range(0, ledger.senders()).mapToObj(this::relayOf).toList());
    IntStream.rangeClosed(Math.max(now.sameUpTo(told), history.floor()) + 1, now.exported())
        .boxed()
        .flatMap(move -> history.targets(move, task).stream())
        .distinct()
        .forEach(
            owner ->
                output.send(
                    owner, Message.control(Kind.PROGRESS, task, now.exported(), now.toBytes())));
    told = now;
  }
}
