package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
class KeepOrderTest {
  private static final Plan PLAIN = Plan.kafkaDefault(Tenants.PARTITIONS);

  /** A minute of backlog, of which 40% is acme's. */
  private final Tenants orders = Tenants.governed().send(Map.of(), 6000, 2, 1, "acme");

  @Test
  void theCureForOrderedReadersGivesTheHotKeyAnAddedPartition() {
    try (Consumer<byte[], byte[]> group = joined(new OrderedConsumer<>(settings("billing")))) {
      String report = CommandResult.onBroker("analyze --topic " + orders).expect(0).out();
      assertThat(report).contains("--partitions 13 --keep-order");

      String cured =
          CommandResult.of(
                  report.substring(report.lastIndexOf("evenkeel ") + "evenkeel ".length()).strip())
              .expect(0)
              .out();

      assertThat(cured.replaceAll("\\s+", " "))
          .containsPattern(
              "Partition 12 will wait for partition \\d+, where the group "
                  + orders
                  + "-billing lags by 2,\\d+ offsets, or more than 10 s. No other partition will wait.");
      assertThat(Tenants.moved(PLAIN, orders.active())).isZero();
      assertThat(CommandResult.onBroker("plans list " + orders).out()).contains("(in order)");
      assertThat(
              CommandResult.onBroker("plans rollback " + orders + " --keep-order").expect(0).out())
          .contains("will wait for partition 12");
      assertThat(group.assignment()).isNotEmpty();
    }
  }

  @Test
  void busyPartitionsAreNotHeldBehindABacklogUnlessTheUserSays() {
    try (Consumer<byte[], byte[]> group = joined(new OrderedConsumer<>(settings("billing")))) {
      assertThat(rebalance("--isolate acme").expect(0).out())
          .contains("will wait for")
          .endsWith("--keep-order\n");
      assertThat(rebalance("--keep-order").expect(1).err())
          .contains("--partitions 13", "--hold-busy");
      assertThat(orders.active()).isEqualTo(PLAIN);

      rebalance("--keep-order --hold-busy").expect(0);

      assertThat(orders.active().rules())
          .singleElement()
          .matches(rule -> rule.kind() == Rule.Kind.ISOLATE);
      assertThat(group.assignment()).isNotEmpty();
    }
  }

  @Test
  void aGroupWithNoGateIsNamed() {
    try (Consumer<byte[], byte[]> group = joined(new KafkaConsumer<>(settings("audit")))) {
      String change = "--isolate acme --partitions 13 --keep-order";
      assertThat(rebalance(change).expect(1).err())
          .contains(group.groupMetadata().groupId(), "--unordered-group");
      assertThat(Traffic.topics().endOffsets(orders.toString())).hasSize(12);
      assertThat(rebalance("--spread acme --keep-order").expect(1).err()).contains("in turn");
      assertThat(rebalance("--keep-order --allow-moves").refusal()).contains("not both");

      rebalance(change + " --unordered-group " + group.groupMetadata().groupId()).expect(0);
    }
  }

  private CommandResult rebalance(String options) {
    return CommandResult.onBroker("rebalance --target " + orders + " " + options);
  }

  private Map<String, Object> settings(String group) {
    Map<String, Object> config = LocalKafka.shared().clientConfig();
    config.putAll(
        Map.of(
            "group.id",
            orders + "-" + group,
            "enable.auto.commit",
            false,
            "auto.offset.reset",
            "earliest",
            "key.deserializer",
            ByteArrayDeserializer.class,
            "value.deserializer",
            ByteArrayDeserializer.class));
    return config;
  }

  /** A member that has processed nothing. */
  private Consumer<byte[], byte[]> joined(Consumer<byte[], byte[]> consumer) {
    consumer.subscribe(List.of(orders.toString()));
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
    consumer.commitSync(
        consumer.assignment().stream()
            .collect(
                Collectors.toMap(partition -> partition, partition -> new OffsetAndMetadata(0))));
    return consumer;
  }
}
