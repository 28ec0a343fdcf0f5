package io.evenkeel.streams.internals.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.junit.jupiter.api.Test;

class SourceTopicsTest {
  @Test
  void followsListsPatternsAndRepartitionTopicsUpstream() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(List.of("a", "b.c"))
        .merge(builder.stream(Pattern.compile("logs-[0-9]+")))
        .repartition(Repartitioned.as("first"))
        .to("through");
    builder.stream("through").to("out");
    builder.stream("apart").to("out");

    SourceTopics topics =
        new SourceTopics(
            builder.build().describe().toString(),
            "app",
            Set.of("a", "b.c", "logs-1", "logs-x", "app-first-repartition", "through", "apart"));

    assertThat(topics.readBy(1)).containsOnly("app-first-repartition");
    assertThat(topics.upstreamOf(2)).containsOnly("a", "b.c", "logs-1", "app-first-repartition");
    assertThat(topics.upstreamOf(3)).isEmpty();
  }
}
