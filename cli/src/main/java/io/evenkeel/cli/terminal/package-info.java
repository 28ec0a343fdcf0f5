/** Bar charts, tables and safe text for a terminal, shared by the demo and the command line. */
@NullMarked
package io.evenkeel.cli.terminal;

import org.jspecify.annotations.NullMarked;
