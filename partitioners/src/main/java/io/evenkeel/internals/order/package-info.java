/** What producers and consumers share to keep order across a change of plan. */
@NullMarked
package io.evenkeel.internals.order;

import org.jspecify.annotations.NullMarked;
