/**
 * The shuffle whose plan follows its traffic, and whose state follows its keys. {@link
 * io.evenkeel.streams.internals.handover.Migration} describes the protocol.
 */
@NullMarked
package io.evenkeel.streams.internals.handover;

import org.jspecify.annotations.NullMarked;
