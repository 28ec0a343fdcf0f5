package io.evenkeel.streams.internals.traffic;

import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.Frame;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The senders' reports, merged as they come. They are kept nowhere else: a restart loses an
 * interval of samples, and nothing more. One thread adds, and another takes.
 */
final class TrafficReports {
  private static final Logger LOG = LoggerFactory.getLogger(TrafficReports.class);
  private static final int CHUNK_BYTES = 256 << 10;

  private final Map<Integer, ByteArrayOutputStream> partial = new HashMap<>();
  private Strategy strategy;
  private KeySample merged;

  TrafficReports(Strategy strategy) {
    this.strategy = strategy;
    this.merged = new KeySample(strategy.newSummary());
  }

  /** Each chunk says where it starts in the report, and how long the whole is. */
  static List<byte[]> split(byte[] report) {
    List<byte[]> chunks = new ArrayList<>();
    for (int at = 0; at < report.length; at += CHUNK_BYTES) {
      byte[] chunk = Arrays.copyOfRange(report, at, Math.min(report.length, at + CHUNK_BYTES));
      chunks.add(Frame.create().putInt(at).putInt(report.length).putBytes(chunk).toBytes());
    }
    return chunks;
  }

  synchronized void add(int sender, byte[] chunk) {
    Frame frame = Frame.read(chunk);
    int at = frame.getInt();
    int length = frame.getInt();
    ByteArrayOutputStream report = at == 0 ? new ByteArrayOutputStream() : partial.remove(sender);
    if (report == null || report.size() != at) {
      return;
    }
    report.writeBytes(frame.getBytes());
    if (report.size() < length) {
      partial.put(sender, report);
      return;
    }
    try {
      merged.merge(new KeySample(strategy.readSummary(report.toByteArray())));
    } catch (IllegalArgumentException e) {
      LOG.debug("Dropped what sender {} had sampled for another strategy.", sender, e);
    }
  }

  /** All that has come since the last call. From now on it merges for this strategy. */
  synchronized KeySample take(Strategy next) {
    KeySample taken =
        next.partitions() == strategy.partitions() ? merged : new KeySample(next.newSummary());
    strategy = next;
    merged = new KeySample(next.newSummary());
    return taken;
  }
}
