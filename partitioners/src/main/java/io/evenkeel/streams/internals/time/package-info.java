/** Event time: panes, watermarks and idleness. */
@NullMarked
package io.evenkeel.streams.internals.time;

import org.jspecify.annotations.NullMarked;
