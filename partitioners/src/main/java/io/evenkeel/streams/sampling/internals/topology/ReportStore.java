package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The tasks' reports, and the sample merged from them, in a store that outlives a restart.
 *
 * <p>A report that overlaps what has been merged is dropped, so no replay counts twice. The merged
 * sample is written in full before anything that it replaces is deleted, so a crash at any point
 * leaves a usable state even without transactions.
 */
final class ReportStore {
  private static final String REPORT = "report/";
  private static final String MERGED = "merged/";

  private final SamplerSettings settings;
  private final ChunkedStore chunks;
  private final List<String> replaced = new ArrayList<>();
  private KeySample sample;
  private Positions counted = Positions.NONE;
  private long generation;
  private boolean changed;

  ReportStore(SamplerSettings settings, KeyValueStore<String, byte[]> store) {
    this.settings = settings;
    this.chunks = new ChunkedStore(store);
    this.sample = new KeySample(settings.strategy.newSummary());
    Optional<byte[]> latest = Optional.empty();
    for (String name : chunks.names(MERGED)) {
      Optional<byte[]> before = latest;
      latest = chunks.get(name).or(() -> before);
      generation = Long.parseLong(name.substring(MERGED.length()));
      replaced.add(name);
    }
    latest.map(SampleReport::fromBytes).ifPresent(this::merge);
  }

  /** The name under which a task sends a report. Names sort by task, and then by number. */
  static String nameOf(int task, long number) {
    return String.format(Locale.ROOT, "%s%010d/%019d", REPORT, task, number);
  }

  void add(String key, byte[] chunk) {
    chunks.add(key, chunk);
  }

  /** Merges, in the order of their names, the whole reports that were due by this time. */
  void collect(long dueBy, long now) {
    List<String> broken = new ArrayList<>();
    for (String name : chunks.names(REPORT)) {
      broken.removeIf(earlier -> !taskOf(earlier).equals(taskOf(name)));
      SampleReport report = chunks.get(name).map(SampleReport::fromBytes).orElse(null);
      if (report == null) {
        broken.add(name);
      } else if (isDue(report, dueBy, now)) {
        if (report.follows(counted)) {
          merge(report);
        }
        // Their task has gone on, so the rest of them will never come.
        replaced.addAll(broken);
        broken.clear();
        replaced.add(name);
        changed = true;
      }
    }
  }

  /** All that was collected since the last {@link #clear}. */
  KeySample sample() {
    return sample;
  }

  boolean hasReports() {
    return !chunks.names(REPORT).isEmpty();
  }

  /** Starts a new sample, and leaves the old one to whoever holds it. */
  void clear() {
    sample = new KeySample(settings.strategy.newSummary());
    changed = true;
  }

  /** Stores the sample in place of the reports that went into it. */
  void save() {
    if (changed) {
      String name = String.format(Locale.ROOT, "%s%019d", MERGED, ++generation);
      chunks.put(name, SampleReport.of(0, Positions.NONE, counted, sample).toBytes());
      replaced.forEach(chunks::delete);
      replaced.clear();
      replaced.add(name);
      changed = false;
    }
  }

  /** A report from far in the future comes from a wrong clock, and waiting would not help. */
  private boolean isDue(SampleReport report, long dueBy, long now) {
    return report.due() <= dueBy || report.due() > now + 2 * settings.interval.toMillis();
  }

  private void merge(SampleReport report) {
    counted = counted.max(report.through());
    try {
      sample.merge(report.sample(settings.strategy));
    } catch (IllegalArgumentException e) {
      settings.warn("Dropped what was sampled for another strategy: " + e.getMessage());
    }
  }

  private static String taskOf(String name) {
    return name.substring(0, name.lastIndexOf('/'));
  }
}
