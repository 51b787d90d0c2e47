/** Write operations, and the pipeline that applies their decisions. */
@NullMarked
package dev.picket.internal.write;

import org.jspecify.annotations.NullMarked;
