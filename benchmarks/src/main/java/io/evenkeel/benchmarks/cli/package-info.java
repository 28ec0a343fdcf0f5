/** How fast the command line reads files and topics. */
@NullMarked
package io.evenkeel.benchmarks.cli;

import org.jspecify.annotations.NullMarked;
