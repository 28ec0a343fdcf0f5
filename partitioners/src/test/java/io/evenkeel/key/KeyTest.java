package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.internals.Json;
import io.evenkeel.key.internals.KeyJson;
import io.evenkeel.key.internals.SortableBytes;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeyTest {
  private static final String SCALARS = "io.evenkeel.key.AwkwardKeys#scalars";
  private static final String NESTED = "io.evenkeel.key.AwkwardKeys#nested";

  @ParameterizedTest(name = "{0}")
  @MethodSource({SCALARS, NESTED})
  void aKeySurvivesCellsPlanFilesAndSortableBytes(String type, List<String> cells) {
    for (String order : List.of("", " desc")) {
      KeySpec spec = KeySpec.parse("k " + type + order);
      for (String cell : cells) {
        Key key = Key.parse(spec, singletonList(cell));
        byte[] bytes = SortableBytes.of(key);
        byte[] json = Json.write(KeyJson.tree(key)).getBytes(UTF_8);

        assertThat(key.cells()).containsExactly(cell);
        assertThat(KeyJson.read(spec, Json.parse(json)).cells()).containsExactly(cell);
        assertThat(SortableBytes.read(spec, bytes, 0, bytes.length).cells()).containsExactly(cell);
      }
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({SCALARS, NESTED})
  void aLaterColumnOnlyBreaksTies(String type, List<String> ascending) {
    KeySpec spec = KeySpec.parse("a " + type + " desc, b " + type);
    List<String> descending = new ArrayList<>(ascending);
    Collections.reverse(descending);
    List<Key> keys = new ArrayList<>();
    for (String first : descending) {
      ascending.forEach(second -> keys.add(Key.parse(spec, Arrays.asList(first, second))));
    }

    assertThat(keys).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aKeyKeepsItsOwnCopyOfBytes() {
    byte[] bytes = {'a'};
    Key key = Key.of(KeySpec.WHOLE_KEY, bytes);
    bytes[0] = 'b';
    assertThat(key).hasToString("a");
  }

  @Test
  void aKeyNeedsOneValueForEachColumn() {
    assertThatThrownBy(() -> Key.of(KeySpec.parse("a, b"), 1))
        .hasMessageContaining("has 2 column(s), but the key has 1 value(s)");
  }

  @Test
  void keysOfDifferentTypesAreNotEqual() {
    Key one = Key.of(KeySpec.WHOLE_KEY, 1);

    assertThat(one)
        .isNotEqualTo(Key.of(KeySpec.WHOLE_KEY, LocalDate.of(1970, 1, 2)))
        .isNotEqualTo(Key.of(KeySpec.WHOLE_KEY, true))
        .isEqualTo(Key.of(KeySpec.parse("id int"), 1))
        .hasSameHashCodeAs(Key.of(KeySpec.parse("id int"), 1));
    assertThat(Key.of(KeySpec.WHOLE_KEY, "a"))
        .isNotEqualTo(Key.of(KeySpec.WHOLE_KEY, new byte[] {'a'}));
    assertThat(Key.of(KeySpec.WHOLE_KEY, (Object) null))
        .isEqualTo(Key.of(KeySpec.parse("id int"), (Object) null));
  }
}
