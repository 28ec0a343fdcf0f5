/** The consumer that reads a key in order across a change of plan. */
@NullMarked
package io.evenkeel.consumer;

import org.jspecify.annotations.NullMarked;
