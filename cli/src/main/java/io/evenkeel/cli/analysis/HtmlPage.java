package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.BundledFiles;
import io.evenkeel.cli.terminal.Text;
import java.util.Arrays;
import java.util.Locale;

/** A page into which users' text can come only as text. */
final class HtmlPage {
  private final StringBuilder page = new StringBuilder();

  /** Adds markup of ours. Every string that fills a gap in it is escaped. */
  @SuppressWarnings("AnnotateFormatMethod")
  void add(String markup, Object... values) {
    Object[] escaped =
        Arrays.stream(values)
            .map(value -> value instanceof Number ? value : escape(value.toString()))
            .toArray();
    page.append(String.format(Locale.ROOT, markup, escaped)).append('\n');
  }

  void addStyle() {
    page.append("<style>\n" + BundledFiles.text(HtmlPage.class, "page.css") + "</style>\n");
  }

  @Override
  public String toString() {
    return page.toString();
  }

  private static String escape(String text) {
    return Text.safe(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }
}
