package io.evenkeel.plan;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.ColumnFinder;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.key.internals.Values;
import io.evenkeel.plan.internals.BytesIndex;
import io.evenkeel.plan.internals.LongIndex;
import java.math.BigDecimal;
import java.math.BigInteger;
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
 * <p>The search takes one column at a time, as it comes, and goes on to the next column only where
 * the value equals a cut's.
 */
final class RangeRouter extends Router {
  /** An outcome from here up is the index of the node for the next column, and no target. */
  private static final int FIRST_NODE = 1 << 24;

  /** Added to a decimal's digits, it makes them all positive and equally long. */
  private static final BigInteger DECIMAL_OFFSET = BigInteger.valueOf(3).shiftLeft(127);

  private static final LongIndex NO_NUMBERS = new LongIndex(new long[0], List.of(0));
  private static final BytesIndex NO_BYTES = new BytesIndex(List.of(), List.of(0));

  /** Cuts {@code from} up to {@code to}, which agree in the columns before this one. */
  private record Branch(int from, int to, int column) {}

  private record Node(DataType type, int ofNull, LongIndex numbers, BytesIndex strings) {
    int find(long bits) {
      return numbers.find(Values.rank(type, bits));
    }

    int find(@Nullable Object stored) {
      if (stored instanceof Long bits) {
        return find(bits.longValue());
      }
      return stored == null ? ofNull : strings.find(bytes(type, stored));
    }
  }

  private final Column[] columns;
  private final ColumnFinder finder;
  private final Node[] nodes;
  private final LongIndex firstNumbers;
  private final BytesIndex firstBytes;

  RangeRouter(Plan plan, Base.Range base, Decoding decoding) {
    super(plan, decoding);
    columns = plan.keySpec().columns().toArray(Column[]::new);
    finder = new ColumnFinder(plan.keySpec(), decoding);
    TreeSet<Key> distinct = new TreeSet<>(base.bounds());
    plan.rules().forEach(rule -> distinct.add(rule.key()));
    List<Key> cuts = List.copyOf(distinct);
    List<Integer> targets = new ArrayList<>();
    for (Key cut : cuts) {
      targets.add(base.partition(cut));
      targets.add(lookUp(cut));
    }
    targets.add(base.bounds().size());

    List<Branch> branches = new ArrayList<>(List.of(new Branch(0, cuts.size(), 0)));
    List<Node> built = new ArrayList<>();
    while (built.size() < branches.size()) {
      built.add(
          node(plan.keySpec().columns(), branches.get(built.size()), cuts, targets, branches));
    }
    nodes = built.toArray(Node[]::new);
    firstNumbers = nodes[0].numbers;
    firstBytes = nodes[0].strings;
  }

  @Override
  int target(DataType type, byte[] bytes, @Nullable Object carrier) {
    return firstBytes.find(bytes);
  }

  @Override
  int target(DataType type, long bits) {
    return firstNumbers.find(Values.rank(type, bits));
  }

  @Override
  int target(long number) {
    return firstNumbers.find(number);
  }

  @Override
  int target(Key key) {
    int outcome = FIRST_NODE;
    for (int column = 0; outcome >= FIRST_NODE; column++) {
      outcome = nodes[outcome - FIRST_NODE].find(StoredKey.value(key, column));
    }
    return outcome;
  }

  /** Makes no {@link Key}, but reads every column, so that one that does not fit is refused. */
  @Override
  int target(RecordView record) {
    Object keyRoot = finder.keyRoot(record);
    Object valueRoot = finder.valueRoot(record);
    int outcome = FIRST_NODE;
    for (int i = 0; i < columns.length; i++) {
      DataType type = Objects.requireNonNull(columns[i].type());
      Object found = finder.find(i, record, keyRoot, valueRoot);
      if (found != null && type.isFixedWidth()) {
        long bits = Values.bits(columns[i], type, found);
        outcome = outcome < FIRST_NODE ? outcome : nodes[outcome - FIRST_NODE].find(bits);
      } else {
        Object stored = found == null ? null : Values.store(columns[i], type, found);
        outcome = outcome < FIRST_NODE ? outcome : nodes[outcome - FIRST_NODE].find(stored);
      }
    }
    return outcome;
  }

  private static Node node(
      List<Column> columns,
      Branch branch,
      List<Key> cuts,
      List<Integer> targets,
      List<Branch> branches) {
    Column column = columns.get(branch.column);
    DataType type = Objects.requireNonNull(column.type());
    int ofNull = targets.get(2 * (column.nullsFirst() ? branch.from : branch.to));
    int above = targets.get(2 * branch.to);
    List<Object> values = new ArrayList<>();
    List<Integer> outcomes = new ArrayList<>();
    int from = branch.from;
    while (from < branch.to) {
      Object value = searchable(type, StoredKey.value(cuts.get(from), branch.column));
      int to = from + 1;
      while (to < branch.to
          && Objects.deepEquals(
              value, searchable(type, StoredKey.value(cuts.get(to), branch.column)))) {
        to++;
      }
      int on = targets.get(2 * from + 1);
      if (branch.column + 1 < columns.size()) {
        on = FIRST_NODE + branches.size();
        branches.add(new Branch(from, to, branch.column + 1));
      }
      if (value != null) {
        values.add(value);
        outcomes.addAll(List.of(targets.get(2 * from), on));
      } else {
        ofNull = on;
        above = column.nullsFirst() ? above : targets.get(2 * from);
      }
      from = to;
    }
    outcomes.add(above);
    if (column.descending()) {
      Collections.reverse(values);
      Collections.reverse(outcomes);
    }
    if (type.isFixedWidth()) {
      long[] ranks = values.stream().mapToLong(Long.class::cast).toArray();
      return new Node(type, ofNull, new LongIndex(ranks, outcomes), NO_BYTES);
    }
    List<byte[]> strings = values.stream().map(byte[].class::cast).toList();
    return new Node(type, ofNull, NO_NUMBERS, new BytesIndex(strings, outcomes));
  }

  /** A stored value as the number or the bytes that sort as it does. */
  private static @Nullable Object searchable(DataType type, @Nullable Object stored) {
    if (stored instanceof Long bits) {
      return Values.rank(type, bits);
    }
    return stored == null ? null : bytes(type, stored);
  }

  private static byte[] bytes(DataType type, Object stored) {
    return stored instanceof BigDecimal decimal
        ? Values.unscaled(type, decimal).add(DECIMAL_OFFSET).toByteArray()
        : Values.bytes(stored);
  }
}
