/**
 * Avro in Confluent's wire format: a serde that needs none of Confluent's artifacts, and the
 * mapping of Avro records to key columns.
 *
 * <p>Only the classes whose names start with {@code Apache} may mention Avro's own types; {@code
 * AvroLibrary} says why.
 */
@NullMarked
package io.evenkeel.avro;

import org.jspecify.annotations.NullMarked;
