/** A cache's counters, timers and tracing. */
@NullMarked
package dev.picket.internal.stats;

import org.jspecify.annotations.NullMarked;
