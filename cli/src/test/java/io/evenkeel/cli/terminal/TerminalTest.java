package io.evenkeel.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TerminalTest {
  @Test
  void coloursOnlyATerminalThatWantsIt() {
    assertThat(Terminal.of(true, Map.of("NO_COLOR", ""))).isEqualTo(Terminal.COLOUR);
    assertThat(Terminal.of(false, Map.of())).isEqualTo(Terminal.PLAIN);
    assertThat(Terminal.of(true, Map.of("NO_COLOR", "1"))).isEqualTo(Terminal.PLAIN);
    assertThat(Terminal.of(true, Map.of("TERM", "dumb"))).isEqualTo(Terminal.PLAIN);
  }

  @Test
  void spellsOutWhatATerminalWouldObey() {
    String reverse = Character.toString(0x202e);
    assertThat(Text.safe("\033[2J\r\n\233é東😀" + reverse))
        .isEqualTo("\\x1b[2J\\r\\n\\x9bé東😀\\u{202e}");
  }

  @Test
  void shortensAndWrapsBetweenCharacters() {
    assertThat(Text.shorten("😀".repeat(9), 5)).isEqualTo("😀😀…😀😀");
    assertThat(Text.wrap("a bb unbreakable c d", 5)).containsExactly("a bb", "unbreakable", "c d");
  }

  @Test
  void roundsFiguresWithoutHidingARemainder() {
    assertThat(Text.percent(1e-7)).isEqualTo("<0.1%");
    assertThat(Text.percent(1 - 1e-7)).isEqualTo(">99.9%");
    assertThat(Text.bytes(999_999)).isEqualTo("1.0 MB");
  }

  @Test
  void alignsWideAndStyledCells() {
    String styled = Terminal.COLOUR.bold("a");
    assertThat(new Table("lr").row("東京", "1").row(styled, "20").lines())
        .containsExactly("  東京   1", "  " + styled + "     20");
  }

  @Test
  void drawsBarsInProportion() {
    assertThat(new BarChart(new long[] {4000, 1000, 1, 0}, null, 0).lines(Terminal.PLAIN))
        .containsExactly(
            "  0  " + "█".repeat(44) + "  4,000",
            "  1  " + "█".repeat(11) + " ".repeat(33) + "  1,000",
            "  2  ▏" + " ".repeat(43) + "      1",
            "  3  " + " ".repeat(44) + "      0");
  }

  @Test
  void showsTheExtremesOfManyPartitions() {
    List<String> lines =
        new BarChart(LongStream.range(0, 256).toArray(), null, 0).lines(Terminal.PLAIN);
    assertThat(lines).hasSize(11);
    assertThat(lines.get(0)).startsWith("  255  █");
    assertThat(lines.get(8)).contains("246 in between");
    assertThat(lines.get(10)).startsWith("    0   ");
  }
}
