/** Summaries of traffic, and the strategies that turn them into plans. */
@NullMarked
package io.evenkeel.sample;

import org.jspecify.annotations.NullMarked;
