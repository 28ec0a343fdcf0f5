/** Key specs, and reading the columns that they name from objects, bytes and text. */
@NullMarked
package io.evenkeel.key;

import org.jspecify.annotations.NullMarked;
