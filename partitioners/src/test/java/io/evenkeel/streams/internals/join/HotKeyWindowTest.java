package io.evenkeel.streams.internals.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HotKeyWindowTest {
  private final HotKeyWindow recent = new HotKeyWindow();
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {6, 16, 64, 1000, 1_000_000})
  void keysOfEqualWeightAreNotHot(int keys) {
    assertThat(hotAmong(100_000, () -> "key" + random.nextInt(keys))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8})
  void findsTheKeysThatHaveMostRecords(int hot) {
    Supplier<String> traffic =
        () -> random.nextInt(10) > 0 ? "hot" + random.nextInt(hot) : "cold" + random.nextInt(500);
    hotAmong(HotKeyWindow.SIZE, traffic);

    List<String> found = hotAmong(10_000, traffic);

    assertThat(found).hasSizeGreaterThan(8800).allMatch(key -> key.startsWith("hot"));
  }

  @Test
  void aKeyThatIsAloneIsHotAfterAThirdOfTheWindow() {
    assertThat(hotAmong(HotKeyWindow.SIZE / 3, () -> "key")).hasSize(1);
  }

  @Test
  void aKeyCoolsWithinAWindow() {
    assertThat(hotAmong(10_000, () -> "key0")).isNotEmpty();
    Supplier<String> even = () -> "key" + random.nextInt(100);
    hotAmong(HotKeyWindow.SIZE, even);

    assertThat(hotAmong(10_000, even)).isEmpty();
  }

  private List<String> hotAmong(int records, Supplier<String> keys) {
    return Stream.generate(keys)
        .limit(records)
        .filter(key -> recent.add(key.getBytes(UTF_8)))
        .toList();
  }
}
