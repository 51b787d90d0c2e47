/** Fences, load locks, write locks and tokens in Redis, and the row writes that they guard. */
@NullMarked
package dev.picket.internal.cluster.lock;

import org.jspecify.annotations.NullMarked;
