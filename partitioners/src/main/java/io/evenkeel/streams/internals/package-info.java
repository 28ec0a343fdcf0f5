/** Parts that the operators and the sampling processor share. Not public API. */
@NullMarked
package io.evenkeel.streams.internals;

import org.jspecify.annotations.NullMarked;
