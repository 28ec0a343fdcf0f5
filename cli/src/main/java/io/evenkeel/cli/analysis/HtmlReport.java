package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.BundledFiles;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.HeavyKey;
import java.util.Arrays;
import java.util.Locale;

/** An analysis as one page that runs no script and loads nothing, in light or dark. */
public final class HtmlReport {
  private static final int CHART_WIDTH = 440;
  private static final int CHART_HEIGHT = 170;
  private static final int CHART_LEFT = 68;
  private static final int CHART_TOP = 10;
  private static final int MAX_LABELS = 16;

  private final Analysis analysis;
  private final StringBuilder page = new StringBuilder();

  public HtmlReport(Analysis analysis) {
    this.analysis = analysis;
  }

  public String page() {
    add(
        """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>%s: Evenkeel analysis</title>""",
        analysis.source());
    page.append("<style>\n" + BundledFiles.text(HtmlReport.class, "page.css") + "</style>\n");
    add("<h1>%s</h1><p class=soft>%s</p>", analysis.source(), analysis.size());
    verdict();
    if (analysis.records().total > 0) {
      add("<div class=pair>");
      analysis.measures().forEach(this::partitions);
      analysis.measures().forEach(this::keys);
      add("</div>");
      strategies();
    }
    return page.toString();
  }

  private void verdict() {
    Verdict verdict = analysis.verdict();
    add(
        "<section class='verdict %s'><h2>%s</h2>",
        verdict.isFine() ? "even" : "", verdict.cause().headline);
    verdict.paragraphs().forEach(text -> add("<p>%s</p>", text));
    if (verdict.next() != null) {
      add("<pre>%s</pre>", verdict.next());
    }
    add("</section>");
  }

  private void partitions(Measure measure) {
    int count = measure.loads.length;
    double mean = (double) measure.total / count;
    double scale = (double) CHART_HEIGHT / Math.max(1, measure.largest());
    double step = (double) (CHART_WIDTH - CHART_LEFT) / count;
    int base = CHART_TOP + CHART_HEIGHT;
    add("<section><h2>Skew %s by %s</h2>", Text.ratio(measure.skew()), measure.name());
    add("<p class=soft>%s. The dashed line is the mean.</p>", analysis.placement());
    add(
        "<svg viewBox='0 0 %d %d' role=img aria-label='%s in each partition' "
            + "style='max-height:20rem'>",
        CHART_WIDTH + 8, base + 20, measure.name());
    level("", CHART_TOP, measure.format(measure.largest()));
    level("", base, "0");
    for (int p = 0; p < count; p++) {
      long load = measure.loads[p];
      // A bar that is too thin to see is widened if it is one of those that matter.
      boolean over = load > Skew.EVEN * mean;
      add(
          "<rect class='%s' x='%.2f' y='%.2f' width='%.2f' "
              + "height='%.2f'><title>Partition %d: %s</title></rect>",
          over ? "over" : "",
          CHART_LEFT + step * (p + 0.1),
          base - load * scale,
          Math.max(step * 0.8, over ? 1 : 0),
          load * scale,
          p,
          measure.format(load));
      if (p % (count <= MAX_LABELS ? 1 : (count + 7) / 8) == 0) {
        add(
            "<text x='%.2f' y='%d' text-anchor=middle>%d</text>",
            CHART_LEFT + step * (p + 0.5), base + 16, p);
      }
    }
    level("mean", base - mean * scale, "");
    add("</svg></section>");
  }

  private void level(String style, double y, String label) {
    add(
        "<line class='%s' x1='%d' x2='%d' y1='%.2f' y2='%.2f'/>",
        style, CHART_LEFT, CHART_WIDTH, y, y);
    add("<text x='%d' y='%.2f' text-anchor=end>%s</text>", CHART_LEFT - 4, y + 4, label);
  }

  private void keys(Measure measure) {
    add("<section><h2>Heaviest keys by %s</h2>", measure.name());
    add(
        "<p class=soft>With each key kept whole, skew is at least %s.</p>",
        Text.ratio(measure.floor()));
    if (measure.heaviest.isEmpty()) {
      add("<p>None stands out.</p></section>");
      return;
    }
    add("<table><tr><th>key<th><th class=figure>share<th class=figure>%s", measure.name());
    for (HeavyKey heavy : measure.heaviest) {
      double share = measure.share(Measure.estimate(heavy));
      add("<tr><td><code>%s</code>", KeyText.shown(heavy.key()));
      gauge(
          (double) Measure.estimate(heavy) / Measure.estimate(measure.heaviest.get(0)),
          share * measure.loads.length > 1);
      add("<td class=figure>%s<td class=figure>%s", Text.percent(share), measure.format(heavy));
    }
    add("</table></section>");
  }

  private void strategies() {
    Measure weighed = analysis.weighed();
    double worst = analysis.outlooks().stream().mapToDouble(o -> o.skew(weighed)).max().orElse(1);
    add("<section><h2>Skew with each strategy</h2>");
    add(
        "<p class=soft>Skew is the fullest partition over the mean. Plans balance %s.</p>",
        weighed.name());
    add("<table><tr><th>strategy<th>");
    analysis.measures().forEach(measure -> add("<th class=figure>%s", measure.name()));
    add("<th>gives up");
    for (Outlook outlook : analysis.outlooks()) {
      add("<tr><td>%s", outlook.name());
      gauge(outlook.skew(weighed) / worst, outlook.skew(weighed) > Skew.EVEN);
      analysis
          .measures()
          .forEach(measure -> add("<td class=figure>%s", Text.ratio(outlook.skew(measure))));
      add("<td>%s", outlook.givesUp());
    }
    add("</table></section>");
  }

  private void gauge(double fraction, boolean over) {
    add(
        "<td class=gauge><div class='bar %s' style='width:%.1f%%'></div>",
        over ? "over" : "", 100 * fraction);
  }

  /** The one way into the page: every string that fills a gap is escaped. */
  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String markup, Object... values) {
    Object[] escaped =
        Arrays.stream(values)
            .map(value -> value instanceof Number ? value : escape(value.toString()))
            .toArray();
    page.append(String.format(Locale.ROOT, markup, escaped)).append('\n');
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
