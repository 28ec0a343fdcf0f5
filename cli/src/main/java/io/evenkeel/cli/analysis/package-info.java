/** Works out why partitions are uneven and what would even them, as text, JSON or a page. */
@NullMarked
package io.evenkeel.cli.analysis;

import org.jspecify.annotations.NullMarked;
