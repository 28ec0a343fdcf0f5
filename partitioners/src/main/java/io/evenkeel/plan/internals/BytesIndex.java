package io.evenkeel.plan.internals;

import io.evenkeel.key.internals.ByteViews;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Finds the outcome of a byte string among sorted, distinct cuts, comparing unsigned.
 *
 * <p>It is a trie whose nodes read seven bytes at a time, as a number, and search them with a
 * {@link LongIndex}. Below those bytes the number holds how many are left (8 for "more"), so that
 * "ab" and "ab\0" differ. Only a key that shares its chunk with a longer cut goes down to a child.
 * A node first skips what all its cuts have in common, such as the start of a URL.
 */
public final class BytesIndex {
  private static final int CHUNK = 7;
  private static final int MORE = 8;
  private static final int COUNT_MASK = 0xFF;

  /** Cuts {@code from} up to {@code to}, which agree in their first {@code depth} bytes. */
  private record Branch(int from, int to, int depth) {}

  /** Its outcomes are the caller's, or the complement of a child's index. */
  private static final class Node extends LongIndex {
    final byte[] sample;
    final int depth;
    final int shared;
    final int below;
    final int above;

    Node(byte[] sample, int depth, int shared, long[] chunks, List<Integer> outcomes) {
      super(chunks, outcomes);
      this.sample = sample;
      this.depth = depth;
      this.shared = shared;
      this.below = outcomes.get(0);
      this.above = outcomes.get(outcomes.size() - 1);
    }
  }

  private final Node[] nodes;

  /** The outcomes are by position, as in {@link LongIndex}, and not negative. */
  public BytesIndex(List<byte[]> cuts, List<Integer> given) {
    List<Branch> branches = new ArrayList<>(List.of(new Branch(0, cuts.size(), 0)));
    List<Node> nodes = new ArrayList<>();
    while (nodes.size() < branches.size()) {
      nodes.add(node(branches.get(nodes.size()), cuts, given, branches));
    }
    this.nodes = nodes.toArray(Node[]::new);
  }

  public int find(byte[] key) {
    int outcome = ~0;
    do {
      Node node = nodes[~outcome];
      if (node.shared > node.depth) {
        int order = compareShared(node, key);
        if (order != 0) {
          return order < 0 ? node.below : node.above;
        }
      }
      outcome = node.find(chunk(key, node.shared));
    } while (outcome < 0);
    return outcome;
  }

  private static int compareShared(Node node, byte[] key) {
    int at = node.depth;
    int end = Math.min(key.length, node.shared);
    if (end >= Long.BYTES) {
      // The last word overlaps the one before, or bytes that are known to be equal.
      for (int last = end - Long.BYTES; at < end; at += Long.BYTES) {
        long ours = (long) ByteViews.LONG_BE.get(key, Math.min(at, last));
        long theirs = (long) ByteViews.LONG_BE.get(node.sample, Math.min(at, last));
        if (ours != theirs) {
          return Long.compareUnsigned(ours, theirs);
        }
      }
    }
    for (; at < end; at++) {
      if (key[at] != node.sample[at]) {
        return Byte.compareUnsigned(key[at], node.sample[at]);
      }
    }
    return end - node.shared;
  }

  private static Node node(
      Branch branch, List<byte[]> cuts, List<Integer> given, List<Branch> branches) {
    boolean empty = branch.from == branch.to;
    byte[] first = empty ? new byte[0] : cuts.get(branch.from);
    int mismatch = empty ? 0 : Arrays.mismatch(first, cuts.get(branch.to - 1));
    int shared = mismatch < 0 ? first.length : mismatch;

    LongStream.Builder chunks = LongStream.builder();
    List<Integer> outcomes = new ArrayList<>();
    int from = branch.from;
    while (from < branch.to) {
      long chunk = chunk(cuts.get(from), shared);
      int to = from + 1;
      while (to < branch.to && chunk(cuts.get(to), shared) == chunk) {
        to++;
      }
      chunks.add(chunk);
      outcomes.add(given.get(2 * from));
      if ((chunk & COUNT_MASK) == MORE) {
        outcomes.add(~branches.size());
        branches.add(new Branch(from, to, shared + CHUNK));
      } else {
        outcomes.add(given.get(2 * from + 1));
      }
      from = to;
    }
    outcomes.add(given.get(2 * branch.to));
    return new Node(first, branch.depth, shared, chunks.build().toArray(), outcomes);
  }

  /** The seven bytes from {@code at}, padded with zeros, and the count; signed order is theirs. */
  private static long chunk(byte[] bytes, int at) {
    int length = bytes.length;
    long word;
    if (length >= Long.BYTES) {
      int from = Math.min(at, length - Long.BYTES);
      // Two shifts, because one by all 64 bits would do nothing.
      int half = (at - from) * (Byte.SIZE / 2);
      word = (long) ByteViews.LONG_BE.get(bytes, from) << half << half;
    } else {
      word = shortWord(bytes) << (at * Byte.SIZE);
    }
    return ((word & ~COUNT_MASK) | Math.min(length - at, MORE)) ^ Long.MIN_VALUE;
  }

  /** Up to seven bytes at the top of a long, read in pieces that may overlap. */
  private static long shortWord(byte[] bytes) {
    int length = bytes.length;
    int spare = Long.SIZE - length * Byte.SIZE;
    if (length >= Integer.BYTES) {
      long head = (long) (int) ByteViews.INT_BE.get(bytes, 0) << Integer.SIZE;
      return head
          | Integer.toUnsignedLong((int) ByteViews.INT_BE.get(bytes, length - Integer.BYTES))
              << spare;
    } else if (length == 0) {
      return 0;
    }
    int middle = length >> 1;
    return (bytes[0] & 0xFFL) << 56
        | (bytes[middle] & 0xFFL) << (56 - middle * Byte.SIZE)
        | (bytes[length - 1] & 0xFFL) << spare;
  }
}
