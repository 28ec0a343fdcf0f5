package io.evenkeel.internals.order;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import io.evenkeel.plan.internals.Transition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/**
 * Producers, logs and a group that take their steps in a random order, with the real {@link
 * Dependencies}, {@link Stamp} and {@link Transition}.
 */
class ProtocolSimulationTest {
  private static final int RUNS = 4000;
  private static final int STEPS = 1500;
  private static final int PARTITIONS = 5;
  private static final int KEYS = 6;
  private static final Uuid TOPIC = new Uuid(1, 2);
  private static final KeySpec SPEC = KeySpec.parse("k int");

  private static final class Entry {
    final int key;
    final int producer;
    final int number;
    final int partition;
    final Stamp stamp;
    boolean open;
    boolean aborted;

    Entry(int key, int producer, int number, int partition, Stamp stamp) {
      this.key = key;
      this.producer = producer;
      this.number = number;
      this.partition = partition;
      this.stamp = stamp;
    }
  }

  private static final class World {
    final Random random;
    final boolean gated;
    final List<Plan> versions = new ArrayList<>();
    final List<List<Entry>> logs =
        Stream.<List<Entry>>generate(ArrayList::new).limit(PARTITIONS).toList();
    final List<Writer> writers = new ArrayList<>();
    final int[] positions = new int[PARTITIONS];
    final int[] committed = new int[PARTITIONS];
    final Set<Entry> processed = new HashSet<>();
    final Map<List<Integer>, Integer> latest = new HashMap<>();
    int sent;
    int outOfOrder;

    World(long seed, boolean gated) {
      this.random = new Random(seed);
      this.gated = gated;
      publish();
      IntStream.range(0, 3).forEach(id -> writers.add(new Writer(this, id)));
    }

    void run() {
      for (int step = 0; step < STEPS; step++) {
        int partition = random.nextInt(PARTITIONS);
        int choice = random.nextInt(100);
        if (choice < 2) {
          publish();
        } else if (choice < 60) {
          // The first producer is frozen for long stretches.
          writers.get(step / 200 % 2 == 0 ? random.nextInt(3) : 1 + random.nextInt(2)).step();
        } else if (choice < 88) {
          read(partition);
        } else if (choice < 98) {
          committed[partition] = positions[partition];
        } else {
          positions[partition] = committed[partition];
        }
      }
      writers.forEach(writer -> writer.finish(false));
      for (boolean moved = true; moved; ) {
        moved = false;
        System.arraycopy(positions, 0, committed, 0, PARTITIONS);
        for (int partition = 0; partition < PARTITIONS; partition++) {
          moved |= read(partition);
        }
      }
    }

    /** A few slots or a pin change, as in swaps, chains and growth; or an old plan comes back. */
    void publish() {
      if (versions.size() > 2 && random.nextInt(5) == 0) {
        versions.add(versions.get(random.nextInt(versions.size())));
        return;
      }
      List<Integer> slots =
          new ArrayList<>(
              versions.isEmpty()
                  ? List.of(0, 1, 0, 1, 0, 1, 0, 1)
                  : widened(versions.get(versions.size() - 1)));
      random.ints(2, 0, slots.size()).forEach(slot -> slots.set(slot, random.nextInt(PARTITIONS)));
      List<Rule> rules =
          random.nextBoolean()
              ? List.of()
              : List.of(Rule.pin(Key.of(SPEC, random.nextInt(KEYS)), random.nextInt(PARTITIONS)));
      versions.add(new Plan(SPEC, PARTITIONS, new Base.Hash(KeyHash.RDD, slots), rules, null));
    }

    static List<Integer> widened(Plan plan) {
      List<Integer> slots = ((Base.Hash) plan.base()).slots();
      return IntStream.range(0, 8).mapToObj(i -> slots.get(i % slots.size())).toList();
    }

    long[] ends() {
      return logs.stream().mapToLong(List::size).toArray();
    }

    /** As under read_committed, nothing is read past an open transaction. */
    boolean read(int partition) {
      if (positions[partition] == logs.get(partition).size()) {
        return false;
      }
      Entry entry = logs.get(partition).get(positions[partition]);
      if (entry.open
          || (gated
              && !entry.aborted
              && entry.stamp != null
              && !Stamp.read(entry.stamp.toBytes()).unmet(p -> committed[p]).isEmpty())) {
        return false;
      }
      positions[partition]++;
      if (!entry.aborted && processed.add(entry)) {
        outOfOrder +=
            latest.merge(List.of(entry.producer, entry.key), entry.number, Math::max)
                    == entry.number
                ? 0
                : 1;
      }
      return true;
    }

    long unread() {
      return logs.stream()
          .flatMap(List::stream)
          .filter(entry -> !entry.aborted && !processed.contains(entry))
          .count();
    }
  }

  /** The last producer uses transactions. */
  private static final class Writer {
    final World world;
    final int id;
    final List<Entry> inFlight = new ArrayList<>();
    final List<Entry> transaction = new ArrayList<>();
    final List<int[]> waiting = new ArrayList<>();
    Dependencies dependencies = new Dependencies();
    int version;
    int previous = -1;
    long[] ends;
    Router router;

    Writer(World world, int id) {
      this.world = world;
      this.id = id;
      this.router = world.versions.get(0).router();
    }

    void step() {
      int choice = world.random.nextInt(100);
      if (choice < 45) {
        send(world.random.nextInt(KEYS), world.sent++);
      } else if (choice < 75) {
        append(world.random.nextInt(PARTITIONS));
      } else if (choice < 85 && previous < 0 && version < world.versions.size() - 1) {
        previous = version;
        follow(world.versions.size() - 1);
      } else if (choice < 93) {
        handOver();
      } else if (choice < 99) {
        finish(id == 2 && world.random.nextBoolean());
      } else {
        restart();
      }
    }

    void follow(int next) {
      version = next;
      router = world.versions.get(next).router();
    }

    void send(int key, int number) {
      int partition = router.partition(Key.of(SPEC, key));
      if (previous >= 0
          && world.versions.get(previous).router().partition(Key.of(SPEC, key)) != partition) {
        waiting.add(new int[] {key, number});
      } else {
        inFlight.add(new Entry(key, id, number, partition, dependencies.of(partition)));
      }
    }

    /** Each partition takes its records in order, but some later than others. */
    void append(int partition) {
      inFlight.stream()
          .filter(entry -> entry.partition == partition)
          .findFirst()
          .ifPresent(
              entry -> {
                inFlight.remove(entry);
                world.logs.get(partition).add(entry);
                entry.open = true;
                transaction.add(entry);
                if (id != 2) {
                  end(false);
                }
              });
    }

    void flush() {
      while (!inFlight.isEmpty()) {
        append(inFlight.get(0).partition);
      }
    }

    /** Others go on between its two steps. */
    void handOver() {
      if (previous >= 0 && ends == null) {
        flush();
        dependencies.setFrozen(true);
        ends = world.ends();
      } else if (previous >= 0) {
        dependencies.add(
            TOPIC,
            Transition.between(world.versions.get(previous), world.versions.get(version))
                ::sourcesOf,
            ends);
        dependencies.setFrozen(false);
        ends = null;
        previous = -1;
        waiting.forEach(record -> send(record[0], record[1]));
        waiting.clear();
      }
    }

    void finish(boolean abort) {
      if (abort) {
        waiting.clear();
      } else {
        handOver();
        handOver();
      }
      flush();
      end(abort);
    }

    void end(boolean abort) {
      for (Entry entry : transaction) {
        entry.open = false;
        entry.aborted = abort;
        if (!abort && entry.stamp != null) {
          dependencies.written(entry.partition, entry.stamp);
        }
      }
      transaction.clear();
    }

    /** A new producer knows only the last few versions. */
    void restart() {
      inFlight.clear();
      waiting.clear();
      end(true);
      dependencies = new Dependencies();
      ends = null;
      previous = -1;
      follow(world.versions.size() - 1);
      int oldest = Math.max(0, version - world.random.nextInt(4));
      dependencies.add(TOPIC, p -> oldest == 0 ? Set.of() : Set.of(0, 1, 2, 3, 4), world.ends());
      for (int v = oldest + 1; v <= version; v++) {
        dependencies.add(
            TOPIC,
            Transition.between(world.versions.get(v - 1), world.versions.get(v))::sourcesOf,
            world.ends());
      }
    }
  }

  @Test
  void noInterleavingMisordersARecordOrLeavesOneUnread() {
    for (int seed = 0; seed < RUNS; seed++) {
      World world = new World(seed, true);
      world.run();

      assertThat(List.of((long) world.outOfOrder, world.unread()))
          .as("out of order and unread, with seed %d", seed)
          .containsOnly(0L);
    }
  }

  @Test
  void withNoGateNearlyEveryRunDoes() {
    assertThat(
            IntStream.range(0, 100)
                .mapToObj(seed -> new World(seed, false))
                .filter(
                    world -> {
                      world.run();
                      return world.outOfOrder > 0;
                    })
                .count())
        .isGreaterThan(90);
  }
}
