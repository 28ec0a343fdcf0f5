/** Reads records from a topic or a CSV file, in an order that is the same on every run. */
@NullMarked
package io.evenkeel.cli.source;

import org.jspecify.annotations.NullMarked;
