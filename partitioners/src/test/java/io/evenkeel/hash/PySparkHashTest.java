package io.evenkeel.hash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.Json;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.KeyJson;
import io.evenkeel.key.internals.StoredKey;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PySparkHashTest {
  /** The fixtures come from real shuffles in PySpark; pyspark_fixture.py says how. */
  @ParameterizedTest
  @ValueSource(strings = {"pyspark", "pyspark-3.10"})
  void everyKeyGoesWherePySparkPutIt(String name) throws IOException {
    KeyHash hash = KeyHash.named(name);
    List<String> rows;
    try (InputStream in = getClass().getResourceAsStream(name + ".tsv")) {
      rows = new String(in.readAllBytes(), UTF_8).lines().filter(l -> !l.startsWith("#")).toList();
    }

    assertThat(rows).hasSizeGreaterThan(400);
    for (String row : rows) {
      String[] cells = row.split("\t", -1);
      Key key = KeyJson.read(KeySpec.parse(cells[0]), Json.parse(cells[1].getBytes(UTF_8)));
      assertThat(hash.hash(key)).as(row).isEqualTo(Long.parseLong(cells[2]));
      assertThat(hash.partition(key, 12)).as(row).isEqualTo(Integer.parseInt(cells[3]));
      if (key.size() == 1 && StoredKey.value(key, 0) instanceof String text) {
        assertThat(Hashes.of(hash, key.type(0), text.getBytes(UTF_8), null))
            .as(row)
            .isEqualTo(Long.parseLong(cells[2]));
      }
    }
  }

  @Test
  void equalNumbersAgreeWhateverTheirType() {
    for (Object number : List.of(-300, -300L, -300f, -300d, new BigDecimal("-3E+2"))) {
      assertThat(KeyHash.PYSPARK.hash(Key.of(KeySpec.WHOLE_KEY, number))).isEqualTo(-300);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "k double, NaN, differs between processes",
    "k array<int>, [1], cannot hash a list",
    "k date, +10000-01-01, years run from 1 to 9999",
    "k timestamp, 0000-12-31, years run from 1 to 9999"
  })
  void whatPythonHasNoAnswerForIsRefused(String spec, String cell, String reason) {
    Key key = Key.parse(KeySpec.parse(spec), List.of(cell));
    assertThatThrownBy(() -> KeyHash.PYSPARK.hash(key))
        .isInstanceOf(KeyException.class)
        .hasMessageContaining(reason);
  }
}
