/** Measurements and their tab-separated text format. */
@NullMarked
package dev.picket.bench.result;

import org.jspecify.annotations.NullMarked;
