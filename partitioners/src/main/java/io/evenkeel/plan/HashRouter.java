package io.evenkeel.plan;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.hash.internals.SqlHash;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.ColumnFinder;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.key.internals.StructReader;
import io.evenkeel.key.internals.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Routes by a hash. A key is hashed once: the same value selects its slot, and its bucket in a
 * sparse table of the rules, where nearly every key without a rule finds nothing.
 */
final class HashRouter extends Router {
  private static final int BUCKETS_PER_RULE = 16;
  private static final int MAX_BUCKETS = 1 << 20;
  private static final long SCRAMBLE = 0x9E3779B97F4A7C15L;

  /** A rule, chained to the others of its bucket. */
  private static final class Entry {
    final long hash;
    final Key key;
    final int target;
    final byte @Nullable [] bytes;
    final long rank;
    final boolean hasRank;
    final @Nullable Entry next;

    Entry(long hash, Key key, int target, @Nullable Entry next) {
      this.hash = hash;
      this.key = key;
      this.target = target;
      this.next = next;
      DataType type = key.type(0);
      Object stored = StoredKey.value(key, 0);
      this.bytes =
          stored instanceof byte[] || stored instanceof String || stored instanceof UUID
              ? Values.bytes(stored)
              : null;
      this.hasRank = stored instanceof Long;
      this.rank = type != null && stored instanceof Long bits ? Values.rank(type, bits) : 0;
    }
  }

  private final KeyHash hash;
  private final int slotCount;
  private final int @Nullable [] slots;
  private final @Nullable Entry @Nullable [] buckets;
  private final int bucketShift;
  private final Column[] columns;

  /** Null unless the hash is {@code sql} and each column has a type. */
  private final @Nullable ColumnFinder finder;

  /** Null unless the hash is {@code sql} and takes the whole key. */
  private final @Nullable StructReader structs;

  HashRouter(Plan plan, Base.Hash base, Decoding decoding) {
    super(plan, decoding);
    this.hash = base.hash();
    this.columns = plan.keySpec().columns().toArray(Column[]::new);
    this.finder =
        hash == KeyHash.SQL && plan.keySpec().isTyped()
            ? new ColumnFinder(plan.keySpec(), decoding)
            : null;
    this.structs =
        hash == KeyHash.SQL && plan.keySpec().equals(KeySpec.WHOLE_KEY) ? new StructReader() : null;
    this.slotCount = base.slots().size();
    int[] table = base.slots().stream().mapToInt(Integer::intValue).toArray();
    this.slots = isIdentity(table) ? null : table;

    List<Rule> rules = plan.rules();
    int size = Integer.highestOneBit(Math.min(MAX_BUCKETS, BUCKETS_PER_RULE * (rules.size() + 1)));
    this.bucketShift = Long.numberOfLeadingZeros(size - 1);
    @Nullable Entry[] entries = new Entry[size];
    for (int i = 0; i < rules.size(); i++) {
      Key key = rules.get(i).key();
      long code = hash.hash(key);
      entries[bucket(code)] = new Entry(code, key, ruleTarget(i), entries[bucket(code)]);
    }
    this.buckets = rules.isEmpty() ? null : entries;
  }

  @Override
  int target(DataType type, byte[] bytes, @Nullable Object carrier) {
    long code = Hashes.of(hash, type, bytes, carrier);
    for (Entry entry = first(code); entry != null; entry = entry.next) {
      if (entry.hash == code && Arrays.equals(entry.bytes, bytes)) {
        return entry.target;
      }
    }
    return slot(code);
  }

  @Override
  int target(DataType type, long bits) {
    return target(Hashes.of(hash, type, bits), Values.rank(type, bits));
  }

  @Override
  int target(long number) {
    return target(Hashes.of(hash, number), number);
  }

  private int target(long code, long rank) {
    for (Entry entry = first(code); entry != null; entry = entry.next) {
      if (entry.hash == code && entry.hasRank && entry.rank == rank) {
        return entry.target;
      }
    }
    return slot(code);
  }

  @Override
  int target(Key key) {
    long code = hash.hash(key);
    for (Entry entry = first(code); entry != null; entry = entry.next) {
      if (entry.hash == code && entry.key.compareTo(key) == 0) {
        return entry.target;
      }
    }
    return slot(code);
  }

  /** Hashes column by column, and makes a {@link Key} only if a rule's key has the same hash. */
  @Override
  int target(RecordView record) {
    if (finder == null) {
      Object key = record.key();
      return structs == null || key == null ? super.target(record) : target(structs, key, record);
    }
    Object keyRoot = finder.keyRoot(record);
    Object valueRoot = finder.valueRoot(record);
    int code = SqlHash.SEED;
    for (int i = 0; i < columns.length; i++) {
      DataType type = Objects.requireNonNull(columns[i].type());
      Object found = finder.find(i, record, keyRoot, valueRoot);
      if (found != null) {
        code =
            type.isFixedWidth()
                ? SqlHash.of(type, Values.bits(columns[i], type, found), code)
                : SqlHash.of(type, Values.store(columns[i], type, found), code);
      }
    }
    for (Entry entry = first(code); entry != null; entry = entry.next) {
      if (entry.hash == code) {
        return super.target(record);
      }
    }
    return slot(code);
  }

  /** A plan whose key has no type has no rules. */
  private int target(StructReader reader, Object key, RecordView record) {
    StructReader.Shape shape = reader.last();
    @Nullable Object[] stored = shape == null ? null : shape.store(key);
    if (shape == null || stored == null) {
      reader.learn(key);
      return super.target(record);
    }
    return slot(SqlHash.of(shape.type(), stored, SqlHash.SEED));
  }

  private @Nullable Entry first(long code) {
    return buckets == null ? null : buckets[bucket(code)];
  }

  private int bucket(long code) {
    return (int) ((code * SCRAMBLE) >>> bucketShift);
  }

  private int slot(long code) {
    int slot = Hashes.floorMod(code, slotCount);
    return slots == null ? slot : slots[slot];
  }

  private static boolean isIdentity(int[] slots) {
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] != i) {
        return false;
      }
    }
    return true;
  }
}
