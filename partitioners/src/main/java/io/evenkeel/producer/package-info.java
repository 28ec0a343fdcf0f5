/** Partitioners for {@code KafkaProducer}, set with {@code partitioner.class}. */
@NullMarked
package io.evenkeel.producer;

import org.jspecify.annotations.NullMarked;
