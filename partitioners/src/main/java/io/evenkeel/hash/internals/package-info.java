/** The hash functions. */
@NullMarked
package io.evenkeel.hash.internals;

import org.jspecify.annotations.NullMarked;
