/** The keys, values, callbacks and cache configurations that all providers are given. */
@NullMarked
package dev.picket.bench.workload;

import org.jspecify.annotations.NullMarked;
