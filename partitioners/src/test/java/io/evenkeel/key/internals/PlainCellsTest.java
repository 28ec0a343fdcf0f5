package io.evenkeel.key.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.KeySpec;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainCellsTest {
  private static final String TYPOS = "0123456789-+:. TZx";

  @ParameterizedTest
  @CsvSource({
    "bigint, -922337203685477580",
    "date, 2024-02-29",
    "timestamp, 2024-02-29T23:59:59.123456789Z",
    "timestamp, 1969-12-31 23:59Z",
    "timestamp_ntz, 2024-02-29 23:59:59.5Z"
  })
  void whateverTakesTheShortCutIsWhatJavaParses(String type, String example) {
    KeySpec spec = KeySpec.parse("c " + type);
    Random random = new Random(1);
    int shortCuts = 0;
    for (int i = 0; i < 5000; i++) {
      StringBuilder text = new StringBuilder(example + "0");
      text.setCharAt(random.nextInt(text.length()), TYPOS.charAt(random.nextInt(TYPOS.length())));
      String cell = text.substring(0, random.nextInt(text.length() + 1));
      Object value =
          PlainCells.read(
              spec.columns().get(0).type().kind(), ("," + cell).toCharArray(), 1, cell.length());
      if (value instanceof String) {
        assertThat(value).isEqualTo(cell);
      } else {
        shortCuts++;
        assertThat(value).as(cell).isEqualTo(parsedByJava(type, cell));
      }
    }
    assertThat(shortCuts).isGreaterThan(50);
  }

  private static Object parsedByJava(String type, String cell) {
    if (type.equals("bigint")) {
      return Long.valueOf(cell);
    } else if (type.equals("date")) {
      return LocalDate.parse(cell);
    }
    String local = cell.replace(' ', 'T').replace("Z", "");
    LocalDateTime time = LocalDateTime.parse(local.contains("T") ? local : local + "T00:00");
    return type.equals("timestamp") ? time.toInstant(ZoneOffset.UTC) : time;
  }
}
