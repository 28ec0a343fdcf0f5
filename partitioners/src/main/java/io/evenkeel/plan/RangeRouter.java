package io.evenkeel.plan;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.SortableBytes;
import io.evenkeel.key.internals.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Routes by range. The bounds and the keys of the rules cut the key space into positions: below the
 * first cut, on it, between it and the second, and so on. Each position has one target, so a single
 * search settles bounds, ties, hot keys and direction.
 *
 * <p>One scalar column is searched as it comes, ascending, with null kept aside. Anything else is
 * searched as {@link SortableBytes}.
 */
final class RangeRouter extends Router {
  private final boolean scalar;
  private final int nullTarget;
  private final int[] targets;
  private final LongIndex numbers;
  private final BytesIndex bytes;

  RangeRouter(Plan plan, Base.Range base, Decoding decoding) {
    super(plan, decoding);
    Column first = plan.keySpec().columns().get(0);
    DataType type = Objects.requireNonNull(first.type());
    scalar = plan.keySpec().columns().size() == 1 && (type.isFixedWidth() || hasBytes(type));

    TreeSet<Key> distinct = new TreeSet<>(base.bounds());
    plan.rules().forEach(rule -> distinct.add(rule.key()));
    int beyond = base.bounds().size();
    if (scalar) {
      Key nullKey = Key.of(plan.keySpec(), new Object[1]);
      distinct.remove(nullKey);
      nullTarget = lookUp(nullKey);
      beyond = first.nullsFirst() ? beyond : base.partition(nullKey);
    } else {
      nullTarget = -1;
    }

    List<Key> cuts = new ArrayList<>(distinct);
    List<Integer> byPosition = new ArrayList<>();
    for (Key cut : cuts) {
      byPosition.add(base.partition(cut));
      byPosition.add(lookUp(cut));
    }
    byPosition.add(beyond);
    if (scalar && first.descending()) {
      Collections.reverse(cuts);
      Collections.reverse(byPosition);
    }
    targets = LongIndex.table(byPosition);

    boolean numeric = scalar && type.isFixedWidth();
    numbers = new LongIndex(numeric ? ranks(type, cuts) : new long[0]);
    bytes = BytesIndex.of(numeric ? List.of() : searchable(cuts, scalar), targets);
  }

  @Override
  int target(DataType type, byte[] value, @Nullable Object carrier) {
    return bytes.find(value, value.length);
  }

  @Override
  int target(DataType type, long bits) {
    return targets[numbers.position(Values.rank(type, bits))];
  }

  @Override
  int target(Key key) {
    if (!scalar) {
      SortableBytes sortable = new SortableBytes().set(key);
      return bytes.find(sortable.array(), sortable.length());
    }
    Object stored = key.stored(0);
    if (stored == null) {
      return nullTarget;
    }
    DataType type = Objects.requireNonNull(key.type(0));
    return stored instanceof Long bits
        ? target(type, bits)
        : target(type, Values.bytes(stored), stored);
  }

  private static long[] ranks(DataType type, List<Key> cuts) {
    return cuts.stream().mapToLong(cut -> Values.rank(type, (Long) value(cut))).toArray();
  }

  private static List<byte[]> searchable(List<Key> cuts, boolean scalar) {
    return cuts.stream()
        .map(cut -> scalar ? Values.bytes(value(cut)) : SortableBytes.of(cut))
        .toList();
  }

  private static Object value(Key cut) {
    return Objects.requireNonNull(cut.stored(0));
  }
}
