/** Benchmarks of a cache's {@code value-codec}, {@code compression} and {@code max-entries}. */
@NullMarked
package dev.picket.bench.settings;

import org.jspecify.annotations.NullMarked;
