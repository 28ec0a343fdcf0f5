/** The demo: real flights, placed in each of Evenkeel's ways on a real broker. */
@NullMarked
package io.evenkeel.examples.demo;

import org.jspecify.annotations.NullMarked;
