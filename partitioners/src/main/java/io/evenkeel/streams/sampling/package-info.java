/**
 * Measures a stream's keys and publishes plans for them: as a processor in a topology, as a job
 * over a topic, or on the way to pinning a plan. Start at {@link
 * io.evenkeel.streams.sampling.Sampler} and {@link io.evenkeel.streams.sampling.Pinning}.
 */
@NullMarked
package io.evenkeel.streams.sampling;

import org.jspecify.annotations.NullMarked;
