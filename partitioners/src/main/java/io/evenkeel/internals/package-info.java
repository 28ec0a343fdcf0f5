/** Client plumbing and JSON, which know nothing of keys or plans. */
@NullMarked
package io.evenkeel.internals;

import org.jspecify.annotations.NullMarked;
