/** What changes between two plans. */
@NullMarked
package io.evenkeel.plan.internals;

import org.jspecify.annotations.NullMarked;
