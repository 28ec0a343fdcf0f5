/** A client for Schema Registry's REST API, and its wire format. */
@NullMarked
package io.evenkeel.internals.registry;

import org.jspecify.annotations.NullMarked;
