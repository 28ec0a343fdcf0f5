package io.evenkeel.topic.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.topic.internals.PlanLog.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanLogTest {
  private record Write(Entry entry, boolean tombstone) {}

  @Test
  void theFirstRecordOfTheHighestVersionIsActive() {
    PlanLog log = new PlanLog();
    long offset = 0;
    for (String key : List.of("a/1/x", "a/10/y", "a/10/x", "a/9/z", "a/proposal", "b/11/x")) {
      log.add(new Entry(RecordKey.parse(key).orElseThrow(), offset++, 0, 0, Provenance.NONE));
    }

    assertThat(log.active("a").orElseThrow().key()).hasToString("a/10/y");
    assertThat(log.winners("a")).extracting(e -> e.key().version()).containsExactly(1, 9, 10);
  }

  @Test
  void noCompactionChangesWhatCounts() {
    Random random = new Random(5);
    for (int round = 0; round < 2000; round++) {
      List<Write> writes = new ArrayList<>();
      Map<RecordKey, Write> last = new HashMap<>();
      for (int offset = 0; offset < 12; offset++) {
        RecordKey key = new RecordKey("a", 1 + random.nextInt(3), "n" + random.nextInt(3));
        writes.add(
            new Write(new Entry(key, offset, 0, 0, Provenance.NONE), random.nextInt(4) == 0));
        last.put(key, writes.get(offset));
      }
      int cleanedUpTo = random.nextInt(writes.size() + 1);
      List<Write> compacted =
          writes.stream()
              .filter(
                  w ->
                      w.entry().offset() >= cleanedUpTo
                          || (last.get(w.entry().key()).equals(w) && !w.tombstone()))
              .toList();

      assertThat(replay(compacted).winners("a")).isEqualTo(replay(writes).winners("a"));
      assertThat(replay(compacted).names()).isEqualTo(replay(writes).names());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "/1/x", "a/0/x", "a/01/x", "a/1", "a/1/", "a/9999999999/x"})
  void otherKeysAreNoVersions(String key) {
    assertThat(RecordKey.parse(key)).isEmpty();
  }

  private static PlanLog replay(List<Write> writes) {
    PlanLog log = new PlanLog();
    for (Write write : writes) {
      if (write.tombstone()) {
        log.remove(write.entry().key());
      } else {
        log.add(write.entry());
      }
    }
    return log;
  }
}
