/** Reads Protobuf messages and their bytes. Only the provider loads without protobuf-java. */
@NullMarked
package io.evenkeel.protobuf.internals;

import org.jspecify.annotations.NullMarked;
