/** Rows in Redis, for a namespace that has no Scylla. */
@NullMarked
package dev.picket.internal.cluster.rows;

import org.jspecify.annotations.NullMarked;
