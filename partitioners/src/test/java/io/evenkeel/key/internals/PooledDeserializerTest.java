package io.evenkeel.key.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;

class PooledDeserializerTest {
  private final Phaser bothInside = new Phaser(2);
  private final List<Object> closed = new CopyOnWriteArrayList<>();

  @Test
  void threadsAtOnceGetAnInstanceEachAndAllAreReusedAndClosed() {
    try (PooledDeserializer pool = new PooledDeserializer(new Rendezvous(), Rendezvous::new)) {
      for (int round = 0; round < 3; round++) {
        CompletableFuture<Object> other =
            CompletableFuture.supplyAsync(() -> pool.deserialize("topic", new byte[0]));

        assertThat(pool.deserialize("topic", new byte[0])).isNotSameAs(other.join());
      }
    }

    assertThat(closed).hasSize(2);
  }

  /** Returns itself, once another thread is deserializing too. */
  private final class Rendezvous implements Deserializer<Object> {
    @Override
    public Object deserialize(String topic, byte[] data) {
      bothInside.arriveAndAwaitAdvance();
      return this;
    }

    @Override
    public void close() {
      closed.add(this);
    }
  }
}
