/** Finds columns in whatever carries them, and holds their values. */
@NullMarked
package io.evenkeel.key.internals;

import org.jspecify.annotations.NullMarked;
