package io.evenkeel.cli.analysis;

import com.fasterxml.jackson.core.JsonGenerator;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.Weight;
import java.io.IOException;

/** An analysis for scripts. */
public final class JsonReport {
  private JsonReport() {}

  public static void write(Analysis analysis, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeStringField("source", analysis.source);
    json.writeStringField("key", analysis.keys.spec().toString());
    json.writeNumberField("partitions", analysis.partitions());
    json.writeBooleanField("measured", analysis.isMeasured());
    json.writeNumberField("keylessRecords", analysis.keys.keyless(Weight.RECORDS));
    json.writeStringField("weigh", analysis.weighed.name());
    for (Measure measure : analysis.measures) {
      json.writeFieldName(measure.name());
      write(measure, json);
    }
    json.writeArrayFieldStart("strategies");
    for (Outlook outlook : analysis.outlooks) {
      json.writeStartObject();
      json.writeStringField("name", outlook.id());
      json.writeObjectFieldStart("skew");
      for (Measure measure : analysis.measures) {
        json.writeNumberField(measure.name(), outlook.skew(measure));
      }
      json.writeEndObject();
      json.writeStringField("givesUp", outlook.givesUp());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeBooleanField("growingKey", analysis.growth != null);
    json.writeObjectFieldStart("verdict");
    json.writeStringField("cause", analysis.verdict.cause().id());
    json.writeStringField("message", String.join(" ", analysis.verdict.paragraphs()));
    json.writeStringField("next", analysis.verdict.next());
    json.writeEndObject();
    json.writeEndObject();
  }

  private static void write(Measure measure, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("total", measure.total);
    json.writeNumberField("skew", measure.skew());
    json.writeNumberField("floor", measure.floor());
    json.writeFieldName("perPartition");
    json.writeArray(measure.loads, 0, measure.loads.length);
    json.writeArrayFieldStart("heaviestKeys");
    for (HeavyKey heavy : measure.heaviest) {
      json.writeStartObject();
      json.writeStringField("key", KeyText.row(heavy.key()));
      json.writeNumberField("share", measure.share(Measure.estimate(heavy)));
      json.writeNumberField("atLeast", heavy.atLeast());
      json.writeNumberField("atMost", heavy.atMost());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }
}
