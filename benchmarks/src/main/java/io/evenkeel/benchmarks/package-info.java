/** Speed, as ratios to peers that are measured in the same run. */
@NullMarked
package io.evenkeel.benchmarks;

import org.jspecify.annotations.NullMarked;
