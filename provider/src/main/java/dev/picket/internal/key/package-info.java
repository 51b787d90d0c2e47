/** Cache keys as private copies, as digests, and as the bytes that rows store. */
@NullMarked
package dev.picket.internal.key;

import org.jspecify.annotations.NullMarked;
