/** The producer partitioners on a real broker, beside Kafka's default. */
@NullMarked
package io.evenkeel.benchmarks.producer;

import org.jspecify.annotations.NullMarked;
