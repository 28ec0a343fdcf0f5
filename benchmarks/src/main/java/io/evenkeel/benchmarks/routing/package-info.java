/** The time to choose one partition. */
@NullMarked
package io.evenkeel.benchmarks.routing;

import org.jspecify.annotations.NullMarked;
