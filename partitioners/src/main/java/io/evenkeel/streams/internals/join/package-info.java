/** The skew join. */
@NullMarked
package io.evenkeel.streams.internals.join;

import org.jspecify.annotations.NullMarked;
