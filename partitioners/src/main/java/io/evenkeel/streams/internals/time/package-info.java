/**
 * Event time across shuffles, so that a replay gives the live result.
 *
 * <p>A {@link io.evenkeel.streams.internals.time.SenderClock} before each shuffle publishes its
 * stream time with its task's commits. One {@link io.evenkeel.streams.internals.time.OffsetMonitor}
 * for each instance reads the commits, and then the shuffle's end offsets. The slowest clock is the
 * watermark of any task that has read up to those ends. Until then a {@link
 * io.evenkeel.streams.internals.time.Gate} behind the shuffle holds back whatever is later. {@link
 * io.evenkeel.streams.internals.time.Barriers} account for the senders that have nothing to send.
 *
 * <p>No control record is written. In-band watermarks would cost senders times receivers for each
 * step of time; a topic for them would, without transactions, let a watermark overtake its records.
 */
@NullMarked
package io.evenkeel.streams.internals.time;

import org.jspecify.annotations.NullMarked;
