/** The demo: real flights, placed in each of Evenkeel's ways on a real broker. */
@NullMarked
package io.evenkeel.cli.demo;

import org.jspecify.annotations.NullMarked;
