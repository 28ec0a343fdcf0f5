package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far an old owner has handed over. It only grows, so a later one stands for all before it.
 *
 * @param exported the latest version whose state it has all sent
 * @param relays for each sender, the latest version in whose move it will forward no more of that
 *     sender's records
 */
record Progress(int exported, List<Integer> relays) {
  static final Progress NONE = new Progress(0, List.of());

  static Progress read(Frame frame) {
    int exported = frame.getInt();
    List<Integer> relays = new ArrayList<>();
    while (frame.hasMore()) {
      relays.add(frame.getInt());
    }
    return new Progress(exported, relays);
  }

  int relay(int sender) {
    return sender < relays.size() ? relays.get(sender) : 0;
  }

  Progress max(Progress other) {
    return new Progress(
        Math.max(exported, other.exported),
        IntStream.range(0, Math.max(relays.size(), other.relays.size()))
            .mapToObj(sender -> Math.max(relay(sender), other.relay(sender)))
            .toList());
  }

  /** The latest version up to which this tells nothing that an earlier one has not told. */
  int sameUpTo(Progress earlier) {
    return IntStream.range(0, relays.size())
        .filter(sender -> relay(sender) != earlier.relay(sender))
        .map(earlier::relay)
        .reduce(Math.min(exported, earlier.exported), Math::min);
  }

  byte[] toBytes() {
    Frame frame = Frame.create().putInt(exported);
    relays.forEach(frame::putInt);
    return frame.toBytes();
  }
}
