/** The {@code evenkeel} command: options in, calls to the library, results out. */
@NullMarked
package io.evenkeel.cli;

import org.jspecify.annotations.NullMarked;
