/** Records and repairs the keys of failed writes. */
@NullMarked
package dev.picket.internal.cluster.recovery;

import org.jspecify.annotations.NullMarked;
