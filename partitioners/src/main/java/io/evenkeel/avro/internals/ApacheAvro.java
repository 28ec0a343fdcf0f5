package io.evenkeel.avro.internals;

import io.evenkeel.internals.registry.FrameReader.BodyReader;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.RecordFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Reads and writes the bodies of frames with Apache Avro, 1.11 or later. */
final class ApacheAvro extends AvroLibrary {
  private static final Schema STRING = Schema.create(Schema.Type.STRING);
  private static final Schema BYTES = Schema.create(Schema.Type.BYTES);
  private static final Map<Class<?>, Schema> PRIMITIVES =
      Map.of(
          Boolean.class, Schema.create(Schema.Type.BOOLEAN),
          Integer.class, Schema.create(Schema.Type.INT),
          Long.class, Schema.create(Schema.Type.LONG),
          Float.class, Schema.create(Schema.Type.FLOAT),
          Double.class, Schema.create(Schema.Type.DOUBLE));

  private final RecordFormat records = new ApacheRecords();

  @Override
  public Object schemaOf(Object datum) {
    if (datum instanceof GenericContainer container) {
      return container.getSchema();
    }
    if (datum instanceof CharSequence) {
      return STRING;
    }
    if (datum instanceof byte[] || datum instanceof ByteBuffer) {
      return BYTES;
    }
    Schema primitive = PRIMITIVES.get(datum.getClass());
    if (primitive == null) {
      throw new SerializationException(
          ("A %s has no Avro schema. Send an Avro record, or a String, Boolean, Integer, Long,"
                  + " Float, Double or byte[].")
              .formatted(datum.getClass().getName()));
    }
    return primitive;
  }

  @Override
  public @Nullable String nameOf(Object schema) {
    Schema own = (Schema) schema;
    return own.getType() == Schema.Type.RECORD ? own.getFullName() : null;
  }

  @Override
  public Writer writer(Object schema) {
    Schema own = (Schema) schema;
    if (own.getType() == Schema.Type.BYTES) {
      // Confluent's format leaves the length off a body that is nothing but bytes.
      return (datum, out) -> out.write(ApacheValues.bytes(datum));
    }
    // This model takes logical types raw or converted, and generated classes inside generic ones.
    DatumWriter<Object> generic = new GenericDatumWriter<>(own, converting(new SpecificData()));
    Map<Class<?>, DatumWriter<Object>> specific = new ConcurrentHashMap<>();
    return (datum, out) -> {
      DatumWriter<Object> writer =
          datum instanceof SpecificRecord
              ? specific.computeIfAbsent(
                  datum.getClass(),
                  type -> new SpecificDatumWriter<>(own, SpecificData.getForClass(type)))
              : generic;
      writer.write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
    };
  }

  @Override
  public Writer writer(Object schema, RegisteredSchema target) {
    Schema own = (Schema) schema;
    Schema wanted = parse(target);
    Writer asItIs = writer(own);
    if (own.equals(wanted)) {
      return asItIs;
    }
    GenericData plain = new GenericData().setFastReaderEnabled(false);
    BodyReader resolving = bodies(own, new GenericDatumReader<>(own, wanted, plain));
    Writer resolved = writer(wanted);
    return (datum, out) -> {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      asItIs.write(datum, body);
      resolved.write(Objects.requireNonNull(resolving.read(body.toByteArray(), 0)), out);
    };
  }

  @Override
  public BodyReader reader(RegisteredSchema registered, SerdeSettings settings) {
    Schema schema = parse(registered);
    if (settings.flag(SerdeSettings.SPECIFIC) && schema.getType() == Schema.Type.RECORD) {
      String name = settings.specificType();
      return bodies(
          schema, specific(schema, name == null ? SpecificData.getClassName(schema) : name));
    }
    GenericData data = new GenericData();
    return bodies(
        schema, generic(schema, settings.flag(SerdeSettings.CONVERTERS) ? converting(data) : data));
  }

  @Override
  public BodyReader reader(RegisteredSchema registered, List<Column> columns) {
    Schema schema = parse(registered);
    BodyReader raw = bodies(schema, generic(schema, new GenericData()));
    if (schema.getType() == Schema.Type.RECORD) {
      return ApacheColumns.of(schema, columns).orElse(raw);
    }
    // A bare Long cannot say that it is a timestamp, so the schema is applied here.
    ApacheValues.Mapping mapping = ApacheValues.of(schema, new ApacheTypes());
    return (frame, offset) -> mapping.readNullable(raw.read(frame, offset));
  }

  @Override
  Optional<RecordFormat> formatOf(Class<?> type) {
    boolean isAvros =
        GenericContainer.class.isAssignableFrom(type) || Utf8.class.isAssignableFrom(type);
    return isAvros ? Optional.of(records) : Optional.empty();
  }

  private static BodyReader bodies(Schema schema, DatumReader<Object> reader) {
    if (schema.getType() == Schema.Type.BYTES) {
      return (frame, offset) -> Arrays.copyOfRange(frame, offset, frame.length);
    }
    return (frame, offset) -> {
      ApacheDecoder decoder = new ApacheDecoder(frame, offset);
      Object datum = reader.read(null, decoder);
      decoder.requireEnd();
      return datum instanceof CharSequence text ? text.toString() : datum;
    };
  }

  private static DatumReader<Object> specific(Schema written, String className) {
    Class<?> type;
    try {
      ClassLoader context = Thread.currentThread().getContextClassLoader();
      type =
          Class.forName(
              className, false, context == null ? Schema.class.getClassLoader() : context);
    } catch (ClassNotFoundException e) {
      type = Object.class;
    }
    if (!SpecificRecord.class.isAssignableFrom(type)) {
      throw new SerializationException(
          "specific.avro.reader is true, but no generated class %s is on the class path."
              .formatted(className));
    }
    SpecificData data = SpecificData.getForClass(type);
    return new SpecificDatumReader<>(written, data.getSchema(type), data);
  }

  /**
   * Avro's fast reader builds whatever class a schema's {@code java-class} property names. Nobody
   * who can register a schema should have that power, so such a schema gets the plain reader.
   */
  static DatumReader<Object> generic(Schema written, GenericData data) {
    if (namesClass(written)) {
      return new GenericDatumReader<>(written, written, data.setFastReaderEnabled(false));
    }
    try {
      return data.getFastReaderBuilder().createDatumReader(written);
    } catch (IOException | RuntimeException e) {
      throw new SerializationException(
          "Avro cannot read schema " + written.getFullName() + ": " + e.getMessage(), e);
    }
  }

  private static boolean namesClass(Schema schema) {
    String json = schema.toString();
    return json.contains("java-class") || json.contains("java-key-class");
  }

  static GenericData converting(GenericData data) {
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    data.addLogicalTypeConversion(new Conversions.UUIDConversion());
    data.addLogicalTypeConversion(new TimeConversions.DateConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimeMillisConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimeMicrosConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
    data.addLogicalTypeConversion(new TimeConversions.TimestampMicrosConversion());
    data.addLogicalTypeConversion(new TimeConversions.LocalTimestampMillisConversion());
    data.addLogicalTypeConversion(new TimeConversions.LocalTimestampMicrosConversion());
    try {
      Nanos.addTo(data);
    } catch (NoClassDefFoundError beforeAvro112) {
      // Such fields stay plain longs.
    }
    return data;
  }

  private static Schema parse(RegisteredSchema schema) {
    try {
      // Registries hold schemas with bad defaults from before Avro checked them.
      Schema.Parser parser = new Schema.Parser().setValidateDefaults(false);
      schema.dependencies().stream().distinct().forEach(parser::parse);
      return parser.parse(schema.text());
    } catch (RuntimeException e) {
      throw new SerializationException(
          "Schema " + schema.id() + " is not valid Avro: " + e.getMessage(), e);
    }
  }

  /** Apart, because the JVM will not link a class that mentions conversions which are absent. */
  private static final class Nanos {
    static void addTo(GenericData data) {
      data.addLogicalTypeConversion(new TimeConversions.TimestampNanosConversion());
      data.addLogicalTypeConversion(new TimeConversions.LocalTimestampNanosConversion());
    }
  }
}
