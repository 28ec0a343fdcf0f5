/** Works out which rule placed a topic's records, and whether two topics can be joined. */
@NullMarked
package io.evenkeel.cli.audit;

import org.jspecify.annotations.NullMarked;
