package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.sample.HeavyKey;

/** An analysis as one page that runs no script and loads nothing, in light or dark. */
public final class HtmlReport {
  private static final int CHART_WIDTH = 440;
  private static final int CHART_HEIGHT = 170;
  private static final int CHART_LEFT = 68;
  private static final int CHART_TOP = 10;
  private static final int MAX_LABELS = 16;

  private final Analysis analysis;
  private final HtmlPage page = new HtmlPage();

  public HtmlReport(Analysis analysis) {
    this.analysis = analysis;
  }

  public String page() {
    page.add(
        """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>%s: Evenkeel analysis</title>""",
        analysis.source());
    page.addStyle();
    page.add("<h1>%s</h1><p class=soft>%s</p>", analysis.source(), analysis.size());
    verdict();
    if (analysis.topic() != null) {
      topic(analysis.topic());
    }
    if (analysis.records().total > 0) {
      page.add("<div class=pair>");
      analysis.measures().forEach(this::partitions);
      analysis.measures().forEach(this::keys);
      page.add("</div>");
      strategies();
    }
    return page.toString();
  }

  private void verdict() {
    Verdict verdict = analysis.verdict();
    page.add(
        "<section class='verdict %s'><h2>%s</h2>",
        verdict.isFine() ? "even" : "", verdict.cause().headline);
    verdict.paragraphs().forEach(text -> page.add("<p>%s</p>", text));
    if (verdict.next() != null) {
      page.add("<pre>%s</pre>", verdict.next());
    }
    page.add("</section>");
  }

  private void topic(TopicFacts topic) {
    if (analysis.records().total > 0) {
      HeatMap.draw(topic.timeline(), page);
    }
    page.add("<section><h2>Plan and readers</h2><p>%s</p>", topic.describePlan());
    if (!topic.groups().isEmpty()) {
      page.add(
          "<table><tr><th>group<th class=figure>lag<th class=figure>most on partition<th class=figure>members");
      topic
          .groups()
          .forEach(
              group ->
                  page.add(
                      "<tr><td><code>%s</code><td class=figure>%s<td class=figure>%d<td class=figure>%d",
                      group.id(),
                      Text.count(group.total()),
                      group.worstPartition(),
                      group.members().size()));
      page.add("</table>");
    }
    page.add("</section>");
  }

  private void partitions(Measure measure) {
    int count = measure.loads.length;
    double mean = (double) measure.total / count;
    double scale = (double) CHART_HEIGHT / Math.max(1, measure.largest());
    double step = (double) (CHART_WIDTH - CHART_LEFT) / count;
    int base = CHART_TOP + CHART_HEIGHT;
    page.add("<section><h2>Skew %s by %s</h2>", Text.ratio(measure.skew()), measure.name());
    page.add("<p class=soft>%s. The dashed line is the mean.</p>", analysis.placement());
    page.add(
        "<svg viewBox='0 0 %d %d' role=img aria-label='%s in each partition' "
            + "style='max-height:20rem'>",
        CHART_WIDTH + 8, base + 20, measure.name());
    level("", CHART_TOP, measure.format(measure.largest()));
    level("", base, "0");
    for (int p = 0; p < count; p++) {
      long load = measure.loads[p];
      // A bar that is too thin to see is widened if it is one of those that matter.
      boolean over = load > Skew.EVEN * mean;
      page.add(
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
        page.add(
            "<text x='%.2f' y='%d' text-anchor=middle>%d</text>",
            CHART_LEFT + step * (p + 0.5), base + 16, p);
      }
    }
    level("mean", base - mean * scale, "");
    page.add("</svg></section>");
  }

  private void level(String style, double y, String label) {
    page.add(
        "<line class='%s' x1='%d' x2='%d' y1='%.2f' y2='%.2f'/>",
        style, CHART_LEFT, CHART_WIDTH, y, y);
    page.add("<text x='%d' y='%.2f' text-anchor=end>%s</text>", CHART_LEFT - 4, y + 4, label);
  }

  private void keys(Measure measure) {
    page.add("<section><h2>Heaviest keys by %s</h2>", measure.name());
    page.add(
        "<p class=soft>With each key kept whole, skew is at least %s.</p>",
        Text.ratio(measure.floor()));
    if (measure.heaviest.isEmpty()) {
      page.add("<p>None stands out.</p></section>");
      return;
    }
    page.add("<table><tr><th>key<th><th class=figure>share<th class=figure>%s", measure.name());
    for (HeavyKey heavy : measure.heaviest) {
      double share = measure.share(Measure.estimate(heavy));
      page.add("<tr><td><code>%s</code>", KeyText.shown(heavy.key()));
      gauge(
          (double) Measure.estimate(heavy) / Measure.estimate(measure.heaviest.get(0)),
          share * measure.loads.length > 1);
      page.add(
          "<td class=figure>%s<td class=figure>%s", Text.percent(share), measure.format(heavy));
    }
    page.add("</table></section>");
  }

  private void strategies() {
    Measure weighed = analysis.weighed();
    double worst = analysis.outlooks().stream().mapToDouble(o -> o.skew(weighed)).max().orElse(1);
    page.add("<section><h2>Skew with each strategy</h2>");
    page.add(
        "<p class=soft>Skew is the fullest partition over the mean. Plans balance %s.</p>",
        weighed.name());
    page.add("<table><tr><th>strategy<th>");
    analysis.measures().forEach(measure -> page.add("<th class=figure>%s", measure.name()));
    page.add("<th>gives up");
    for (Outlook outlook : analysis.outlooks()) {
      page.add("<tr><td>%s", outlook.name());
      gauge(outlook.skew(weighed) / worst, outlook.skew(weighed) > Skew.EVEN);
      analysis
          .measures()
          .forEach(measure -> page.add("<td class=figure>%s", Text.ratio(outlook.skew(measure))));
      page.add("<td>%s", outlook.givesUp());
    }
    page.add("</table></section>");
  }

  private void gauge(double fraction, boolean over) {
    page.add(
        "<td class=gauge><div class='bar %s' style='width:%.1f%%'></div>",
        over ? "over" : "", 100 * fraction);
  }
}
