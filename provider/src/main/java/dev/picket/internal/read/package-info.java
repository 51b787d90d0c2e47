/** Reads, loads, refreshes and iteration. */
@NullMarked
package dev.picket.internal.read;

import org.jspecify.annotations.NullMarked;
