/** Topologies to copy. They use only Evenkeel's public API; {@code evenkeel example} runs them. */
@NullMarked
package io.evenkeel.examples;

import org.jspecify.annotations.NullMarked;
