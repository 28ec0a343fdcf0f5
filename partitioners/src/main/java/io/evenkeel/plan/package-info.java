/** Plans, their JSON form, and the routers compiled from them. */
@NullMarked
package io.evenkeel.plan;

import org.jspecify.annotations.NullMarked;
