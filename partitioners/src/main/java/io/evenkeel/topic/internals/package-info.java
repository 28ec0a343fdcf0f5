/** How Evenkeel's own clients reach a cluster. Not public API: it may change in any release. */
@NullMarked
package io.evenkeel.topic.internals;

import org.jspecify.annotations.NullMarked;
