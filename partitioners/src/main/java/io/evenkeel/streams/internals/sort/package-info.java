/** The windowed sort. */
@NullMarked
package io.evenkeel.streams.internals.sort;

import org.jspecify.annotations.NullMarked;
