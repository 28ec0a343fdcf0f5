package io.evenkeel.sample.internals.sketch;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.plan.internals.Spread;
import io.evenkeel.sample.Weight;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where the sub-keys of each key fall on the circle by which a {@link Spread} deals them. It is the
 * same quantile sketch as for keys, over the key's hash followed by the point, so one key's points
 * lie together and in order, and every heavy sub-key is held.
 */
public final class SubKeySketch {
  private final int resolution;
  private final RecentKeys latest = new RecentKeys();
  private final RunLevels earlier;
  private final ByteBuffer buffer = ByteBuffer.allocate(Long.BYTES);

  public SubKeySketch(int resolution) {
    this.resolution = resolution;
    this.earlier = new RunLevels(resolution);
  }

  public void add(Key key, Key subKey, long records, long bytes) {
    if (latest.size() == 4 * resolution) {
      earlier.add(latest.drain(resolution));
    }
    buffer.putInt(0, point(key)).putInt(Integer.BYTES, point(subKey));
    if (!latest.increase(buffer.array(), Long.BYTES, records, bytes)) {
      latest.insert(buffer.array(), Long.BYTES, 0, records, bytes);
    }
  }

  public void merge(SubKeySketch other) {
    earlier.add(other.run());
  }

  public void write(DataOutputStream out) throws IOException {
    earlier.bounded(run(), 3 * resolution).write(out);
  }

  public void read(DataInputStream in) throws IOException {
    earlier.add(SortedRun.read(in));
  }

  /** Corrects loads that take each spread key to be dealt exactly by its rule's weights. */
  public void correct(double[] loads, Plan plan, WeightedKeys traffic) {
    SortedRun run = run();
    for (Rule rule : plan.rules()) {
      Key key = rule.kind() == Rule.Kind.SPREAD ? Rekey.to(traffic.spec(), rule.key()) : null;
      double[] dealt =
          key == null ? new double[0] : dealt(run, key, rule, plan.partitions(), traffic.weight());
      double measured = Arrays.stream(dealt).sum();
      if (key != null && measured > 0) {
        double own = traffic.own(key);
        WeightedKeys.addShares(loads, rule, -own);
        rule.partitions().forEach(p -> loads[p] += own * dealt[p] / measured);
      }
    }
  }

  public boolean isEmpty() {
    return run().size() == 0;
  }

  private static double[] dealt(SortedRun run, Key key, Rule rule, int partitions, Weight weight) {
    Spread spread = new Spread(rule.partitions(), rule.weights());
    double[] dealt = new double[partitions];
    int hash = point(key);
    int found = run.indexOf(ByteBuffer.allocate(Long.BYTES).putInt(hash).array());
    int first = found < 0 ? ~found : found;
    for (int i = first; i < run.size(); i++) {
      ByteBuffer entry = ByteBuffer.wrap(run.key(i));
      if (entry.getInt() != hash) {
        break;
      }
      // What lies before the first point belongs to other keys too.
      dealt[spread.at(entry.getInt())] +=
          (double) (run.own(i, weight) + (i == first ? 0 : run.gap(i, weight)));
    }
    return dealt;
  }

  private SortedRun run() {
    return earlier.with(latest.toRun());
  }

  private static int point(Key key) {
    return (int) KeyHash.SQL.hash(key);
  }
}
