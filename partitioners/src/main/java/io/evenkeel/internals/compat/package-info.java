/** What we rely on that Kafka's clients do not promise; docs/architecture.md has the list. */
@NullMarked
package io.evenkeel.internals.compat;

import org.jspecify.annotations.NullMarked;
