package io.evenkeel.avro;

import java.time.LocalDate;
import java.util.Objects;
import org.apache.avro.Conversion;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;

/** A class in the shape that Avro's compiler generates. */
public final class Departure extends SpecificRecordBase {
  public static final Schema SCHEMA$ =
      Avros.recordSchema(
          "io.evenkeel.avro.Departure",
          "origin:'string'",
          "day:{'type':'int','logicalType':'date'}");

  private static final SpecificData MODEL$ = new SpecificData();
  private static final Conversion<?> DATES = new TimeConversions.DateConversion();

  static {
    MODEL$.addLogicalTypeConversion(DATES);
  }

  private CharSequence origin;
  private LocalDate day;

  public Departure() {}

  public Departure(CharSequence origin, LocalDate day) {
    this.origin = origin;
    this.day = day;
  }

  @Override
  public Schema getSchema() {
    return SCHEMA$;
  }

  @Override
  public SpecificData getSpecificData() {
    return MODEL$;
  }

  @Override
  public Conversion<?> getConversion(int field) {
    return field == 1 ? DATES : null;
  }

  @Override
  public Object get(int field) {
    return Objects.checkIndex(field, 2) == 0 ? origin : day;
  }

  @Override
  public void put(int field, Object value) {
    if (Objects.checkIndex(field, 2) == 0) {
      origin = (CharSequence) value;
    } else {
      day = (LocalDate) value;
    }
  }
}
