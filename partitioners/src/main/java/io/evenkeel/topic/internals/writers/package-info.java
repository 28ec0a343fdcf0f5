/** The rules by which clients place records, and which of them a topic's records bear out. */
@NullMarked
package io.evenkeel.topic.internals.writers;

import org.jspecify.annotations.NullMarked;
