package io.evenkeel.streams.sampling.internals.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.streams.internals.Frame;
import java.util.Map;
import java.util.TreeMap;

/** High-water marks: the highest offset in each, by the source's name. */
record Positions(Map<String, Long> offsets) {
  static final Positions NONE = new Positions(Map.of());

  Positions {
    offsets = Map.copyOf(offsets);
  }

  static Positions read(Frame frame) {
    Map<String, Long> offsets = new TreeMap<>();
    for (int left = frame.getInt(); left > 0; left--) {
      offsets.put(new String(frame.getBytes(), UTF_8), frame.getLong());
    }
    return new Positions(offsets);
  }

  Frame write(Frame frame) {
    frame.putInt(offsets.size());
    new TreeMap<>(offsets)
        .forEach((source, offset) -> frame.putBytes(source.getBytes(UTF_8)).putLong(offset));
    return frame;
  }

  /** The source's highest offset; -1 if none of it has been counted. */
  long of(String source) {
    return offsets.getOrDefault(source, -1L);
  }

  /** The higher of each source's two offsets. */
  Positions max(Positions other) {
    Map<String, Long> higher = new TreeMap<>(offsets);
    other.offsets.forEach((source, offset) -> higher.merge(source, offset, Math::max));
    return new Positions(higher);
  }
}
