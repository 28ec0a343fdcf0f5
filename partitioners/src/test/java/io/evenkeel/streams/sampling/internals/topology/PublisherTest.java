package io.evenkeel.streams.sampling.internals.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.SampledPlan;
import io.evenkeel.streams.sampling.SamplingFixture;
import io.evenkeel.streams.sampling.SamplingListener;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
class PublisherTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void publishesOnlyWhileItsTaskIsNotRevoked(boolean revoked) {
    try (SamplingFixture fixture = new SamplingFixture()) {
      String target = fixture.topics.create("target", 2);
      SamplerSettings settings = new SamplerSettings(Strategy.range(2).withKey("id string"));
      settings.target = target;
      // The warning about the unreadable key holds the publisher's thread before it publishes.
      CompletableFuture<Boolean> started = new CompletableFuture<>();
      CompletableFuture<Boolean> released = new CompletableFuture<>();
      settings.listener =
          new SamplingListener() {
            @Override
            public void onPlan(SampledPlan sampled) {}

            @Override
            public void onWarning(String message) {
              started.complete(true);
              released.join();
              // As a listener may that catches InterruptedException.
              Thread.interrupted();
            }
          };
      KeySample sample = new KeySample(settings.strategy.newSummary());
      sample.summary().add(Key.of(settings.strategy.keySpec(), "a"), 10, 0);
      sample.addUnreadable("input", 0, 0, new KeyException("unreadable"));

      Publisher publisher = new Publisher(settings, fixture.config, "test");
      try (publisher) {
        CompletableFuture<Boolean> done = publisher.observe(sample, Instant.now());
        started.join();
        if (revoked) {
          publisher.close();
        }
        released.complete(true);
        assertThat(done.join()).isEqualTo(!revoked);
      }
      assertThat(fixture.plans.names().contains(target)).isEqualTo(!revoked);
    }
  }
}
