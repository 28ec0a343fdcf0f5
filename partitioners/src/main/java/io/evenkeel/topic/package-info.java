/** The compacted topic that holds plans: publishing to it, reading it and following it. */
@NullMarked
package io.evenkeel.topic;

import org.jspecify.annotations.NullMarked;
