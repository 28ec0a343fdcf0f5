/** Samples a topic with a plain consumer, and decides when to replan. */
@NullMarked
package io.evenkeel.streams.sampling.internals;

import org.jspecify.annotations.NullMarked;
