/** The bounded in-memory tier, which alone uses Caffeine, and heap size estimation. */
@NullMarked
package dev.picket.internal.memory;

import org.jspecify.annotations.NullMarked;
