package io.evenkeel.benchmarks.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.EnumValue;
import com.google.protobuf.InvalidProtocolBufferException;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Json;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * Routing by two fields of a framed Protobuf key. The peer parses it with a class that protoc
 * generated, protobuf-java's own {@code EnumValue}, and calls Spark's hash.
 */
public final class ProtobufRouting implements Suite {
  private static final int PARTITIONS = 64;
  private static final int PREFIX = 6;
  private static final String SCHEMA =
      "syntax = \"proto3\"; message Key { string name = 1; int32 number = 2; }";

  @Override
  public void run(Report report) throws Exception {
    try (LocalRegistry registry = LocalRegistry.start();
        Deserializers deserializers = new Deserializers(registry.serdeConfig())) {
      int id =
          registry.register(
              Json.write(new Json.Members().add("schemaType", "PROTOBUF").add("schema", SCHEMA)));
      byte[][] frames =
          Arrays.stream(Keys.departures().objects)
              .map(key -> frame(id, (Keys.Departure) key))
              .toArray(byte[][]::new);
      Router router =
          Plan.hash(KeyHash.SQL, KeySpec.parse("name string, number int"), PARTITIONS)
              .router(deserializers.decoding(Formats.ofKey(Format.PROTOBUF)));
      IntSupplier ours =
          AvroRouting.loop(i -> router.partition("routed", frames[i], frames[i], null, null));
      IntSupplier theirs = AvroRouting.loop(i -> byHand(frames[i]));
      if (ours.getAsInt() != theirs.getAsInt()) {
        throw new IllegalStateException("The peer places keys otherwise.");
      }
      double[] times = Loops.time(List.of(ours, theirs));
      report.times(
          "framed Protobuf, two columns",
          "the generated parser, then code for one schema",
          "ns",
          times[0],
          times[1],
          1);
    }
  }

  private static byte[] frame(int id, Keys.Departure key) {
    byte[] body =
        EnumValue.newBuilder()
            .setName(key.origin())
            .setNumber((int) key.date().getEpochSecond())
            .build()
            .toByteArray();
    return ByteBuffer.allocate(PREFIX + body.length)
        .put((byte) 0)
        .putInt(id)
        .put((byte) 0)
        .put(body)
        .array();
  }

  private static int byHand(byte[] frame) {
    EnumValue key;
    try {
      key = EnumValue.parser().parseFrom(frame, PREFIX, frame.length - PREFIX);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
    byte[] name = key.getName().getBytes(UTF_8);
    int hash = Murmur3_x86_32.hashUnsafeBytes(name, Platform.BYTE_ARRAY_OFFSET, name.length, 42);
    return Math.floorMod(Murmur3_x86_32.hashInt(key.getNumber(), hash), PARTITIONS);
  }
}
