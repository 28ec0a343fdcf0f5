/** What keeping order costs, and what it buys. */
@NullMarked
package io.evenkeel.benchmarks.ordering;

import org.jspecify.annotations.NullMarked;
