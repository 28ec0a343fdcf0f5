/** Pure functions from weighted keys to a plan. */
@NullMarked
package io.evenkeel.sample.internals.planner;

import org.jspecify.annotations.NullMarked;
