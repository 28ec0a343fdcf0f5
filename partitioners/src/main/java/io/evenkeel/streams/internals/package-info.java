/** What every operator shares: its name, its serdes and the stored form of its records. */
@NullMarked
package io.evenkeel.streams.internals;

import org.jspecify.annotations.NullMarked;
