/** The store that keeps entries only in this instance's memory. */
@NullMarked
package dev.picket.internal.store.local;

import org.jspecify.annotations.NullMarked;
