package io.evenkeel.streams.internals.compat;

import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * Runs a processor's code just before its task commits, while a write to a store still counts.
 * Streams has no such callback, but it then flushes every store that has its internal interface for
 * caches. So a hook is an empty store with that interface. Trust it only if {@link
 * FlushOrder#IS_KNOWN}.
 */
public interface CommitHook extends StateStore {
  /** Sets what to run, in place of what an earlier start of the task has set. */
  void beforeCommit(Runnable action);

  /** The store to connect a processor to. */
  static StoreBuilder<CommitHook> builder(String name) {
    return new HookBuilder(name);
  }
}
