/** The processors that sample a stream inside a topology. */
@NullMarked
package io.evenkeel.streams.sampling.internals.topology;

import org.jspecify.annotations.NullMarked;
