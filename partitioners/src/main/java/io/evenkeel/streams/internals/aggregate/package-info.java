/** Map-side combining, and deduplication. */
@NullMarked
package io.evenkeel.streams.internals.aggregate;

import org.jspecify.annotations.NullMarked;
