/** What we rely on that Kafka Streams does not promise; docs/architecture.md has the list. */
@NullMarked
package io.evenkeel.streams.internals.compat;

import org.jspecify.annotations.NullMarked;
