/** Reads, writes and follows the plan topic. */
@NullMarked
package io.evenkeel.topic.internals;

import org.jspecify.annotations.NullMarked;
