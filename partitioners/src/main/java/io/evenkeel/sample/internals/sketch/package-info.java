/** The quantile and heavy-hitter sketch; its design note is on {@code RunLevels}. */
@NullMarked
package io.evenkeel.sample.internals.sketch;

import org.jspecify.annotations.NullMarked;
