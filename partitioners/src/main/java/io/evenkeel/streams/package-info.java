/**
 * Kafka Streams operators that place records by a plan and stand up to hot keys. Start at {@link
 * io.evenkeel.streams.Evenkeel}.
 */
@NullMarked
package io.evenkeel.streams;

import org.jspecify.annotations.NullMarked;
