/** How an operator that plans for itself samples what it shuffles, and gathers that in one task. */
@NullMarked
package io.evenkeel.streams.internals.traffic;

import org.jspecify.annotations.NullMarked;
