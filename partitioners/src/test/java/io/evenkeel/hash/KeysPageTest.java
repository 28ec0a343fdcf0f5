package io.evenkeel.hash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.KeyJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Repeats the sample values of docs/keys.md, which other implementations go by. */
class KeysPageTest {
  /** The first table under the heading, with its header and without the rule below that. */
  private static List<List<String>> table(String heading) throws IOException {
    return Files.readAllLines(Path.of("..", "docs", "keys.md")).stream()
        .dropWhile(line -> !line.equals(heading))
        .dropWhile(line -> !line.startsWith("|"))
        .takeWhile(line -> line.startsWith("|"))
        .filter(line -> !line.startsWith("| ---"))
        .map(line -> line.substring(1).replace("`", "").split("\\|"))
        .map(cells -> Stream.of(cells).map(String::strip).toList())
        .toList();
  }

  private static Object json(String text) {
    return Json.parse(text.getBytes(UTF_8));
  }

  @Test
  void hashes() throws IOException {
    List<List<String>> table = table("### Sample values");
    List<List<String>> ofClients = table("### `crc32`, `fnv1a`");
    List<List<String>> ofIceberg = table("### `iceberg`");

    assertThat(table).hasSizeGreaterThan(25);
    assertThat(
            Stream.of(table, ofClients, ofIceberg)
                .flatMap(each -> each.get(0).stream().skip(2))
                .map(KeyHash::named))
        .containsExactlyInAnyOrder(KeyHash.values());
    assertHashes(table);
    assertHashes(ofClients);
    assertHashes(ofIceberg);
  }

  private static void assertHashes(List<List<String>> table) {
    List<String> header = table.get(0);
    for (List<String> row : table.subList(1, table.size())) {
      Key key = KeyJson.read(KeySpec.parse(row.get(0)), json(row.get(1)));
      for (int i = 2; i < header.size(); i++) {
        KeyHash hash = KeyHash.named(header.get(i));
        if (row.get(i).equals("–")) {
          assertThatThrownBy(() -> hash.hash(key), "%s of %s", hash, row)
              .isInstanceOf(KeyException.class);
        } else {
          assertThat(hash.hash(key))
              .as("%s of %s", hash, row)
              .isEqualTo(Long.parseLong(row.get(i)));
        }
      }
    }
  }

  @Test
  void order() throws IOException {
    List<List<String>> table = table("## Order");

    assertThat(table).hasSizeGreaterThan(5);
    for (List<String> row : table.subList(1, table.size())) {
      KeySpec spec = KeySpec.parse("k " + row.get(0));
      List<?> cells = (List<?>) json(row.get(2));
      assertThat(cells.stream().map(cell -> KeyJson.read(spec, singletonList(cell))))
          .isSorted()
          .doesNotHaveDuplicates();
    }
  }
}
