package io.evenkeel.benchmarks.routing;

import static java.util.Objects.requireNonNull;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * Routing by two fields of an Avro record. The peers are what a partitioner written for this one
 * schema would do: take the fields by name, and call Spark's hash.
 */
public final class AvroRouting implements Suite {
  private static final String TOPIC = "routed";
  private static final int PARTITIONS = 64;
  private static final int FRAME_PREFIX = 5;
  private static final int OTHER_FIELDS = 20;

  private record Pair(String what, String peer, IntUnaryOperator ours, IntUnaryOperator theirs) {}

  @Override
  public void run(Report report) throws Exception {
    try (LocalRegistry registry = LocalRegistry.start();
        AvroSerde<Object> serde = AvroSerde.forKeys(registry.serdeConfig())) {
      Keys keys = Keys.departures();
      Decoding decoding = Decoding.NONE.withKeyDeserializer(serde.deserializer());
      Router named = Plan.hash(KeyHash.SQL, keys.spec, PARTITIONS).router(decoding);
      Router whole = Plan.hash(KeyHash.SQL, KeySpec.WHOLE_KEY, PARTITIONS).router(decoding);
      GenericRecord[] narrow = records(keys, 0);
      List<Pair> pairs =
          List.of(
              objects("Avro record, two columns", named, narrow),
              objects("Avro record, whole key", whole, narrow),
              frames("framed Avro, two columns", named, narrow, serde),
              frames("framed Avro, 2 of 22 fields", named, records(keys, OTHER_FIELDS), serde));

      List<IntSupplier> loops = new ArrayList<>();
      for (Pair pair : pairs) {
        loops.add(loop(pair.ours()));
        loops.add(loop(pair.theirs()));
        if (loop(pair.ours()).getAsInt() != loop(pair.theirs()).getAsInt()) {
          throw new IllegalStateException("The peer places keys otherwise: " + pair.what());
        }
      }
      double[] times = Loops.time(loops);
      for (int i = 0; i < pairs.size(); i++) {
        Pair pair = pairs.get(i);
        report.times(
            pair.what(),
            pair.peer(),
            "ns",
            times[2 * i],
            times[2 * i + 1],
            pair.what().startsWith("framed") ? 1 : 0);
      }
    }
  }

  private static Pair objects(String what, Router router, GenericRecord[] records) {
    return new Pair(
        what,
        "code for one schema",
        i -> router.partition(TOPIC, records[i], null, null, null),
        i -> byHand(records[i]));
  }

  private static Pair frames(
      String what, Router router, GenericRecord[] records, AvroSerde<Object> serde) {
    byte[][] frames =
        Arrays.stream(records)
            .map(record -> serde.serializer().serialize(TOPIC, record))
            .toArray(byte[][]::new);
    GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(records[0].getSchema());
    return new Pair(
        what,
        "Avro's reader, then code for one schema",
        i -> router.partition(TOPIC, frames[i], frames[i], null, null),
        i -> byHand(decode(reader, frames[i])));
  }

  private static GenericRecord decode(GenericDatumReader<GenericRecord> reader, byte[] frame) {
    int length = frame.length - FRAME_PREFIX;
    try {
      return reader.read(
          null, DecoderFactory.get().binaryDecoder(frame, FRAME_PREFIX, length, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int byHand(GenericRecord record) {
    Utf8 origin = (Utf8) requireNonNull(record.get("origin"));
    int hash =
        Murmur3_x86_32.hashUnsafeBytes(
            origin.getBytes(), Platform.BYTE_ARRAY_OFFSET, origin.getByteLength(), 42);
    long micros = (Long) requireNonNull(record.get("date")) * 1000;
    return Math.floorMod(Murmur3_x86_32.hashLong(micros, hash), PARTITIONS);
  }

  static IntSupplier loop(IntUnaryOperator partition) {
    return () -> {
      int sum = 0;
      for (int i = 0; i < Keys.ROUTED; i++) {
        sum = 31 * sum + partition.applyAsInt(i);
      }
      return sum;
    };
  }

  private static GenericRecord[] records(Keys keys, int otherFields) {
    Schema millis = LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
    SchemaBuilder.FieldAssembler<Schema> fields =
        SchemaBuilder.record("Departure").fields().requiredString("origin");
    fields = fields.name("date").type(millis).noDefault();
    for (int i = 0; i < otherFields; i++) {
      fields = i % 2 == 0 ? fields.requiredString("f" + i) : fields.optionalLong("f" + i);
    }
    Schema schema = fields.endRecord();
    return Arrays.stream(keys.objects)
        .map(key -> record(schema, (Keys.Departure) key))
        .toArray(GenericRecord[]::new);
  }

  private static GenericRecord record(Schema schema, Keys.Departure key) {
    GenericRecord record = new GenericData.Record(schema);
    record.put(0, new Utf8(key.origin()));
    record.put(1, key.date().toEpochMilli());
    for (int i = 2; i < schema.getFields().size(); i++) {
      record.put(i, i % 2 == 0 ? key.toString() : (Object) key.date().getEpochSecond());
    }
    return record;
  }
}
