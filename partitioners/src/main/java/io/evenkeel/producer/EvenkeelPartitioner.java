package io.evenkeel.producer;

import io.evenkeel.internals.compat.NewBatchHint;
import io.evenkeel.key.RecordView;
import java.util.Map;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** Kafka's plug-in interface over a {@link Dispatcher}. */
abstract class EvenkeelPartitioner implements Partitioner {
  private final NewBatchHint newBatch = new NewBatchHint();
  private @Nullable Dispatcher dispatcher;

  /** Opens the source of plans, which runs {@code onChange} whenever one of them changes. */
  abstract PlanSource plans(PartitionerConfig config, Runnable onChange);

  @Override
  public void configure(Map<String, ?> configs) {
    close();
    dispatcher = open(configs, false, () -> {});
  }

  /**
   * Opens the plans that these settings name.
   *
   * @param planned whether a {@link PlannedProducer} asks, which sees headers and keeps order
   */
  final Dispatcher open(Map<String, ?> configs, boolean planned, Runnable afterChange) {
    PartitionerConfig config = new PartitionerConfig(configs, getClass(), planned);
    return new Dispatcher(
        config,
        onChange ->
            plans(
                config,
                () -> {
                  onChange.run();
                  afterChange.run();
                }));
  }

  @Override
  public int partition(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes,
      Cluster cluster) {
    int previous = newBatch.take();
    TopicRoute route = dispatcher().route(topic, cluster);
    try {
      return previous == NewBatchHint.NONE
          ? route.partition(key, keyBytes, value, valueBytes)
          : route.partitionAgain(
              previous, new RecordView(topic, key, keyBytes, value, valueBytes, null));
    } catch (ApiException e) {
      throw TopicRoute.thrownFromSend(e);
    }
  }

  /** Called by clients before 4.0, whose {@code Partitioner} has this method. */
  public void onNewBatch(String topic, Cluster cluster, int prevPartition) {
    newBatch.set(prevPartition);
  }

  @Override
  public void close() {
    if (dispatcher != null) {
      dispatcher.close();
    }
  }

  private Dispatcher dispatcher() {
    if (dispatcher == null) {
      throw new IllegalStateException("Call configure first, as a producer does.");
    }
    return dispatcher;
  }
}
