/** Shared within Evenkeel. Not for use outside it: any release may change it. */
@NullMarked
package io.evenkeel.key.internals;

import org.jspecify.annotations.NullMarked;
