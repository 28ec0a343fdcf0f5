package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.Guarantee;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.compat.CommitHook;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.RawStore;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.Ticker;
import io.evenkeel.streams.internals.time.Watermark;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The side of a balanced shuffle behind its topic: it runs a {@link Migration} in a Streams task.
 */
@SuppressWarnings("NullAway.Init")
final class BalanceReceiver<K, V> extends ContextualProcessor<byte[], byte[], Object, Object>
    implements Migration.Output {

  /** The stores are checked again once this many records have had the chance to write to them. */
  private static final long AUDIT_AFTER_RECORDS = 100;

  private final Balance<K, V> balance;

  private final Resources resources = new Resources();
  private final String delivery;
  private final String quietKey;
  private final String slowKey;

  private String topic;
  private Deserializer<K> keys;

  /** Null under the test driver, as are the fields after it. */
  private @Nullable Migration migration;

  private Versions versions;
  private ParkedRecords parked;
  private TaskInternals task;
  private Ticker ticker;
  private boolean hasNews;
  private Turns turns;
  private boolean needsCommit;
  private StepTimer steps;
  private boolean slow;
  private boolean audited;

  BalanceReceiver(Balance<K, V> balance) {
    this.balance = balance;

    this.delivery = balance.delivery();
    this.slowKey = Entry.SLOW.of(balance.receiver());
    this.quietKey = Entry.QUIET.of(balance.receiver());
  }

  @Override
  public void init(ProcessorContext<Object, Object> context) {
    super.init(context);
    boolean live = balance.start(context);
    topic = balance.spec().topic(context);
    keys = balance.spec().keys().deserializer();
    steps = new StepTimer();

    if (live) {
      new Surroundings(balance, context).requireOwnStores();
      task = new TaskInternals(context);
      versions = balance.versions(context, resources);
      ticker = resources.add(new Ticker(context, this::tick));
      hasNews = false;
      turns = new Turns();
      resources.add(() -> turns.end(false));
      slow = task.get(slowKey, 0) > 0;
      audited = false;
      task.at(context.currentSystemTimeMs(), this::open);
      noteNews();
    }
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    try {
      Message message =
          Message.read(record.key(), record.value(), record.timestamp(), record.headers());
      if (migration == null) {
        deliver(message);
      } else if (message.isData() && versions.history() == migration.history()) {
        accept(message);
      } else {
        // What this writes to a changelog must have a timestamp that the broker takes.
        task.at(
            context().currentSystemTimeMs(),
            () -> {
              follow();
              accept(message);
            });
      }
    } catch (RuntimeException e) {
      throw Fatal.unlessHandled(e);
    }
  }

  @Override
  public void close() {

    resources.close();
  }

  @Override
  public @Nullable Object keyOf(Message record) {
    try {
      return record.key() == null ? null : keys.deserialize(topic, record.headers(), record.key());
    } catch (SerializationException reportedOnDelivery) {
      return null;
    }
  }

  @Override
  public void deliver(Message record) {
    Record<byte @Nullable [], byte @Nullable []> plain =
        new Record<>(record.key(), record.payload(), record.timestamp(), record.headers());
    steps.run(() -> context().forward(plain, delivery));
  }

  /** A transaction ends only once its results are written. */
  @Override
  public void flush() {
    if (!Guarantee.isExactlyOnce(context().appConfigs())) {
      task.flush();
    }
  }

  @Override
  public void send(int partition, Message message) {
    needsCommit |= message.kind() == Message.Kind.PROGRESS;
    context()
        .forward(message.to(topic, partition, context().currentSystemTimeMs()), balance.loopSink());
  }

  private void open() {
    KeyValueStore<Bytes, byte[]> store = context().getStateStore(balance.ledger());
    Ledger ledger = new Ledger(store);
    parked = new ParkedRecords(store, Guarantee.isExactlyOnce(context().appConfigs()));
    context()
        .<CommitHook>getStateStore(balance.hook())
        .beforeCommit(() -> task.at(context().currentSystemTimeMs(), parked::beforeCommit));
    KeyedState state =
        new KeyedState(
            balance.stores().stream()
                .map(name -> RawStore.of(context().getStateStore(name)))
                .toList());
    int id = context().taskId().partition();
    Migration started =
        resources.add(
            new Migration(id, ledger, parked, state, this, versions.await(ledger.needs())));
    started.audit();
    migration = started;
    resources.add(balance.queries().register(id, started, context().appConfigs()));
    resources
        .add(new OperatorMetrics(context(), balance.spec().name()))
        .add(
            "plan-version",
            "The latest version of the plan that the task knows.",
            () -> started.ownership().history().latest())
        .add(
            "keys-moved-total",
            "The keys whose state the task has sent to other tasks.",
            state::keysMoved)
        .add("bytes-moved-total", "The bytes of that state.", state::bytesMoved)
        .add(
            "records-parked",
            "The records that wait for a moved key's state and earlier records.",
            parked::size);
  }

  private void accept(Message message) {
    turns.count(message);
    if (requireNonNull(migration).accept(message)) {
      noteNews();
    }
  }

  private void follow() {
    History latest = versions.history();
    if (latest != requireNonNull(migration).history()) {
      task.expectPartitions(topic, latest.partitions());
      migration.learn(latest);
      noteNews();
    }
  }

  private void noteNews() {
    if (!hasNews) {
      hasNews = true;
      task.put(quietKey, Watermark.NEVER);
      ticker.within(Ticker.LOOK_MS);
    }
  }

  private void tick(long now) {
    ticker.within(Ticker.RELAXED_MS);
    // Only a commit with offsets is refused to a task that has lost its partition.
    if (!task.commitsEveryInput()) {
      ticker.within(Ticker.LOOK_MS);
      return;
    }
    Fatal.run(() -> work(requireNonNull(migration), now));
  }

  private void work(Migration moving, long now) {
    follow();
    if (!audited && steps.records() >= AUDIT_AFTER_RECORDS) {
      audited = true;
      moving.audit();
    }
    // State that a task has yet to store is lag too, but no reason to move more.
    if (slow != (!turns.isImporting(now) && steps.isSlow())) {
      slow = !slow;
      task.put(slowKey, slow ? 1 : 0);
    }
    if (hasNews) {
      hasNews = moving.advance(turns.start(now, moving));
      turns.end(hasNews);
      task.put(Entry.EXPORTED.of(balance.receiver()), moving.exported());
      task.put(Entry.PARKED.of(balance.receiver()), parked.size());
      task.put(quietKey, moving.isQuiet() ? moving.history().latest() : Watermark.NEVER);
      task.put(Entry.VERSION.of(balance.receiver()), moving.settled());
      task.put(Entry.COUNT.of(balance.receiver()), moving.senders());
    }
    if (hasNews) {
      ticker.after(turns.restMs());
      ticker.requestCommit(now);
    } else if (needsCommit || parked.needsCommit()) {
      needsCommit = false;
      context().commit();
    }
  }
}
