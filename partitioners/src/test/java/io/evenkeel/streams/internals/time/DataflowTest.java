package io.evenkeel.streams.internals.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.internals.compat.TopologyGraph;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;

class DataflowTest {
  private final StreamsBuilder builder = new StreamsBuilder();

  @Test
  void followsListsPatternsAndTopicsUpstream() {
    builder.stream(List.of("a", "b.c"))
        .merge(builder.stream(Pattern.compile("logs-[0-9]+")))
        .repartition(Repartitioned.as("first"))
        .to("through");
    shuffle(builder.stream("through"), "ours");
    builder.stream("apart").to("out");

    List<Node> sources = flow().awaitedSources();

    assertThat(
            Stream.of("a", "b.c", "logs-1", "logs-x", "first-repartition", "through", "apart")
                .filter(topic -> sources.stream().anyMatch(source -> source.reads(topic))))
        .containsExactly("a", "b.c", "logs-1", "first-repartition", "through");
  }

  @Test
  void trustsAClockOnlyBehindASourceOrAGateThatKeepsOrder() {
    shuffle(shuffle(builder.stream("a"), "first"), "second");
    shuffle(builder.stream("b").repartition(Repartitioned.as("plain")), "mixed");
    TimeWindows minutes = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));
    shuffle(
        Evenkeel.countByKey(
                builder.stream("c"), minutes, Grouped.as("count"), Materialized.as("count"))
            .toStream(),
        "windowed");
    Dataflow flow = flow();

    assertThat(
            Stream.of("first", "second", "mixed", "count", "windowed")
                .filter(
                    name ->
                        flow.clockBefore(flow.writersOf(name + "-repartition").get(0)).isPresent()))
        .containsExactly("first", "second", "count");
  }

  @Test
  void gatesThatMeetWaitTogetherUnlessOneFeedsTheOther() {
    KStream<Object, Object> left = shuffle(builder.stream("a"), "left");
    left.merge(shuffle(builder.stream("b"), "right")).merge(shuffle(left, "again"));
    Dataflow flow = flow();

    assertThat(topicsOf(flow, "left"))
        .isEqualTo(topicsOf(flow, "right"))
        .containsOnly("left-repartition", "right-repartition");
    assertThat(topicsOf(flow, "again")).containsOnly("again-repartition");
  }

  @Test
  void aTopicThatFeedsItselfCountsAsAnOutsideSource() {
    shuffle(builder.stream("loop", Consumed.as("source")), "ours").to("loop");
    Dataflow flow = flow();

    assertThat(flow.writersOf(flow.node("source"), "loop")).isEmpty();
  }

  private static Set<String> topicsOf(Dataflow flow, String gate) {
    return flow.inputsOf(flow.node(gate + Dataflow.GATE)).topics();
  }

  private static <K, V> KStream<K, V> shuffle(KStream<K, V> stream, String name) {
    return Evenkeel.repartitionByKey(stream, Repartitioned.as(name));
  }

  private Dataflow flow() {
    return new Dataflow(new TopologyGraph(builder.build().describe().toString()));
  }
}
