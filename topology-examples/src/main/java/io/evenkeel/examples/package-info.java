/** Short Kafka Streams applications that use Evenkeel, and the runner that they share. */
@NullMarked
package io.evenkeel.examples;

import org.jspecify.annotations.NullMarked;
