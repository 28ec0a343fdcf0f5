package io.evenkeel.topic.internals;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Which records of the plan topic count, given those read so far.
 *
 * <p>It holds exactly what compaction would leave: the last record of each key, in log order, less
 * the keys that were deleted. So a reader that saw every record and one that starts after
 * compaction agree. Among the records of one version, the first wins.
 */
public final class PlanLog {
  /** Where a record is. Its value may be megabytes, so only a checksum is kept here. */
  public record Entry(
      RecordKey key, long offset, long timestamp, long checksum, Provenance provenance) {}

  private final Map<String, NavigableMap<Integer, List<Entry>>> names = new HashMap<>();

  void add(Entry entry) {
    RecordKey key = entry.key();
    remove(key);
    names
        .computeIfAbsent(key.name(), name -> new TreeMap<>())
        .computeIfAbsent(key.version(), version -> new ArrayList<>(1))
        .add(entry);
  }

  void remove(RecordKey key) {
    Map<Integer, List<Entry>> versions = versionsOf(key.name());
    List<Entry> rivals = versions.get(key.version());
    if (rivals != null && rivals.removeIf(e -> e.key().equals(key)) && rivals.isEmpty()) {
      versions.remove(key.version());
      if (versions.isEmpty()) {
        names.remove(key.name());
      }
    }
  }

  SortedSet<String> names() {
    return Collections.unmodifiableSortedSet(new TreeSet<>(names.keySet()));
  }

  /** The winner of this version, or the proposal for {@link RecordKey#PROPOSAL}. */
  public Optional<Entry> winner(String name, int version) {
    return Optional.ofNullable(versionsOf(name).get(version)).map(rivals -> rivals.get(0));
  }

  /** The winner of the highest version. */
  Optional<Entry> active(String name) {
    return Optional.ofNullable(numbered(name).lastEntry()).map(last -> last.getValue().get(0));
  }

  /** The latest provenance in which a Streams operator says that it follows this name. */
  public Optional<Provenance> followed(String name) {
    return numbered(name).descendingMap().values().stream()
        .map(rivals -> rivals.get(0).provenance())
        .filter(provenance -> !provenance.operator().isEmpty())
        .findFirst();
  }

  /** The winner of every version, lowest first. */
  public List<Entry> winners(String name) {
    return numbered(name).values().stream().map(rivals -> rivals.get(0)).toList();
  }

  /**
   * The keys of a version's records, in an order of deletion that never makes a loser the winner.
   */
  List<RecordKey> keysWinnerLast(String name, int version) {
    List<RecordKey> keys = new ArrayList<>();
    versionsOf(name).getOrDefault(version, List.of()).forEach(entry -> keys.add(0, entry.key()));
    return keys;
  }

  /** Whether there is a proposal, and no version with the same plan has been published since. */
  public boolean hasPendingProposal(String name) {
    return winner(name, RecordKey.PROPOSAL)
        .filter(
            proposal ->
                winners(name).stream()
                    .noneMatch(
                        version ->
                            version.checksum() == proposal.checksum()
                                && version.offset() > proposal.offset()))
        .filter(
            proposal ->
                active(name).filter(version -> version.checksum() == proposal.checksum()).isEmpty())
        .isPresent();
  }

  private NavigableMap<Integer, List<Entry>> numbered(String name) {
    return versionsOf(name).tailMap(RecordKey.PROPOSAL, false);
  }

  private NavigableMap<Integer, List<Entry>> versionsOf(String name) {
    return names.getOrDefault(name, Collections.emptyNavigableMap());
  }
}
