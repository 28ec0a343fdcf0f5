/** A real Kafka broker inside this JVM, for the demo, tests and benchmarks. */
@NullMarked
package io.evenkeel.local;

import org.jspecify.annotations.NullMarked;
