/** The code that touches Apache Avro. */
@NullMarked
package io.evenkeel.avro.internals;

import org.jspecify.annotations.NullMarked;
