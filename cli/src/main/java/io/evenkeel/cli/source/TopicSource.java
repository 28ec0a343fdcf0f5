package io.evenkeel.cli.source;

import io.evenkeel.cli.source.TopicReader.Values;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.sample.KeySummary;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;

/**
 * The keys of a topic. Each partition is summarised by itself, since only within one is the order
 * of records that of time, and is merged into the whole before the next one starts.
 */
public final class TopicSource implements KeySource {
  private final TopicReader reader;
  private final KeySpec spec;
  private final Deserializers deserializers;
  private final Decoding decoding;

  /** Takes over the deserializers, and closes them. */
  public TopicSource(TopicReader reader, KeySpec spec, Deserializers deserializers) {
    this.reader = reader;
    this.spec = spec;
    this.deserializers = deserializers;
    this.decoding = deserializers.decoding();
  }

  public int partitions() {
    return reader.partitions();
  }

  @Override
  public String name() {
    return reader.topic();
  }

  @Override
  public KeySpec keySpec() {
    return spec;
  }

  @Override
  public boolean hasSizes() {
    return true;
  }

  @Override
  public boolean isInTimeOrder() {
    return true;
  }

  @Override
  public Sample read(Supplier<KeySummary> newSummary, Tap tap, Progress progress) {
    Summing summing = new Summing(newSummary, tap);
    reader.read(spec.readsValue() ? Values.READ : Values.SKIP, progress, summing);
    summing.whole.merge(summing.current);
    return new Sample(summing.whole, summing.placed, List.of());
  }

  @Override
  public void close() {
    deserializers.close();
  }

  private final class Summing implements TopicReader.Sink {
    final KeyReader keys = KeyReader.of(spec, decoding);
    final Placed placed = new Placed(reader.partitions());
    final Supplier<KeySummary> newSummary;
    final Tap tap;
    final KeySummary whole;
    KeySummary current;
    int partition;

    Summing(Supplier<KeySummary> newSummary, Tap tap) {
      this.tap = tap;
      this.newSummary = newSummary;
      this.whole = newSummary.get();
      this.current = newSummary.get();
    }

    @Override
    public void accept(ConsumerRecord<byte[], byte[]> record) {
      if (record.partition() != partition) {
        whole.merge(current);
        current = newSummary.get();
        partition = record.partition();
      }
      long bytes =
          Math.max(0, record.serializedKeySize())
              + (long) Math.max(0, record.serializedValueSize());
      placed.records[partition]++;
      placed.bytes[partition] += bytes;
      try {
        Key key = keys.read(record.topic(), null, record.key(), null, record.value());
        current.add(key, bytes);
        tap.add(key, 1, bytes);
      } catch (KeyException | SerializationException e) {
        throw new IllegalArgumentException(
            "%s, partition %d, offset %d: %s"
                .formatted(record.topic(), record.partition(), record.offset(), e.getMessage()),
            e);
      }
    }
  }
}
