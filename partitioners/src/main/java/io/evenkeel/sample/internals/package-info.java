/** Summarizes the keys of a topic. */
@NullMarked
package io.evenkeel.sample.internals;

import org.jspecify.annotations.NullMarked;
