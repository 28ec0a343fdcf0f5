/** What sampling costs a topology, and how soon a follower mends skew. */
@NullMarked
package io.evenkeel.benchmarks.sampling;

import org.jspecify.annotations.NullMarked;
