/** Moves records between partitions, by a plan or by key. */
@NullMarked
package io.evenkeel.streams.internals.shuffle;

import org.jspecify.annotations.NullMarked;
