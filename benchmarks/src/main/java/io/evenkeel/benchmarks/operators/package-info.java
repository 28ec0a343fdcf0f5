/** The Streams operators beside the plain topologies that they replace, on a broker in process. */
@NullMarked
package io.evenkeel.benchmarks.operators;

import org.jspecify.annotations.NullMarked;
