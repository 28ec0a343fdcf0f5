package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.RawPlanTopic;
import io.evenkeel.topic.TestPlans;
import java.lang.management.ManagementFactory;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("broker")
@Tag("slow")
@Isolated // It counts the JVM's threads, sockets and MBeans.
class LeakTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();

  /** The broker is in this JVM, and opens a few files of its own accord. */
  private static final int BROKER_FILES = 20;

  @Test
  void aThousandProducersLeaveNoThreadSocketOrMBean() throws Exception {
    String planTopic = RawPlanTopic.newName();
    String topic = Topics.of(KAFKA).create("orders", 2);
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), planTopic)) {
      plans.apply(topic, TestPlans.range("m"), Moves.REFUSE);
    }
    Set<Thread> threads = clientThreads();
    Set<ObjectName> beans = clientBeans();
    long files = openFiles();

    // Most close while their follower is still starting, at whatever step that has reached.
    IntStream.range(0, 1000)
        .parallel()
        .forEach(
            i -> {
              try (TestProducer producer =
                  TestProducer.following(KAFKA.clientConfig(), planTopic, topic, "linger.ms", 0)) {
                if (i % 10 == 0) {
                  assertThat(producer.send("z")).isEqualTo(1);
                }
              }
            });
    assertThatThrownBy(
            () ->
                TestProducer.following(
                    KAFKA.clientConfig(), planTopic, topic, "interceptor.classes", "no.such.Class"))
        .hasMessageContaining("Failed to construct");

    assertThat(clientThreads()).isSubsetOf(threads);
    assertThat(clientBeans()).isSubsetOf(beans);
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(openFiles()).isLessThanOrEqualTo(files + BROKER_FILES));
  }

  private static Set<Thread> clientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches(".*(evenkeel|kafka-(admin|producer)-).*"))
        .collect(Collectors.toSet());
  }

  private static Set<ObjectName> clientBeans() throws Exception {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("kafka.*:*"), null)
        .stream()
        .filter(name -> name.getDomain().matches("kafka\\.(producer|consumer|admin\\.client)"))
        .collect(Collectors.toSet());
  }

  private static long openFiles() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
        ? unix.getOpenFileDescriptorCount()
        : 0;
  }
}
