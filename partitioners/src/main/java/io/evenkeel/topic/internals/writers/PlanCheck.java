package io.evenkeel.topic.internals.writers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.key.Column;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Asks a plan about stored records. A producer sees objects where we see bytes, so text that the
 * plan cannot read as bytes is also tried as a string, and other bytes that it cannot read with no
 * deserializer show nothing.
 */
final class PlanCheck {
  private final Plan plan;
  private final Decoding decoding;
  private final Router router;
  private final KeyReader keys;
  private final @Nullable KeyReader subKeys;

  PlanCheck(Plan plan, Decoding decoding) {
    this.plan = plan;
    this.decoding = decoding.withFormats(plan.formats());
    this.router = plan.router(decoding);
    this.keys = KeyReader.of(plan.keySpec(), this.decoding);
    this.subKeys = plan.subKey() == null ? null : KeyReader.of(plan.subKey(), this.decoding);
  }

  Router router() {
    return router;
  }

  Key key(ConsumerRecord<byte[], byte[]> record) {
    return read(keys, record);
  }

  /** Null if spread keys are dealt in turn. */
  @Nullable Key subKey(ConsumerRecord<byte[], byte[]> record) {
    return subKeys == null ? null : read(subKeys, record);
  }

  /** Where the plan may put this record: one partition, unless it is dealt in turn. */
  List<Integer> partitionsOf(ConsumerRecord<byte[], byte[]> record) {
    Key key = key(record);
    List<Integer> all = router.partitionsOf(key);
    if (all.size() == 1 || subKeys == null || router.isKeyless(record.key())) {
      return all;
    }
    try {
      return List.of(router.partition(key, subKey(record)));
    } catch (KeyException e) {
      if (isLegible(requireNonNull(plan.subKey()), record)) {
        throw e;
      }
      return all;
    }
  }

  /** Whether we see what a producer would of the parts that a spec reads. */
  boolean isLegible(KeySpec spec, ConsumerRecord<byte[], byte[]> record) {
    Formats formats = decoding.formats();
    return (!spec.reads(Column.Source.KEY)
            || isLegible(record.key(), formats.key(), decoding.keyDeserializer()))
        && (!spec.readsValue()
            || isLegible(record.value(), formats.value(), decoding.valueDeserializer()));
  }

  private static boolean isLegible(
      byte @Nullable [] part, @Nullable Format format, @Nullable Deserializer<?> deserializer) {
    if (part == null || deserializer != null) {
      return true;
    }
    return format == null
        ? text(part) != null
        : format.encoding() != Format.Encoding.AVRO
            && format.encoding() != Format.Encoding.PROTOBUF;
  }

  private Key read(KeyReader reader, ConsumerRecord<byte[], byte[]> record) {
    try {
      return reader.read(RecordView.of(record));
    } catch (KeyException asBytes) {
      String key =
          decoding.keyDeserializer() == null && decoding.formats().key() == null
              ? text(record.key())
              : null;
      if (key == null) {
        throw asBytes;
      }
      return reader.read(
          new RecordView(
              record.topic(), key, record.key(), null, record.value(), record.headers()));
    }
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    String text = bytes == null ? null : new String(bytes, UTF_8);
    return text == null
            || text.chars().anyMatch(c -> c == '\uFFFD' || (c < ' ' && "\t\r\n".indexOf(c) < 0))
        ? null
        : text;
  }
}
