/** The hashes of Kafka and Spark. */
@NullMarked
package io.evenkeel.hash;

import org.jspecify.annotations.NullMarked;
