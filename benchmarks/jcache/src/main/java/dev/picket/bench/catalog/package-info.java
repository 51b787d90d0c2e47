/** The benchmark cases: operations, parameters, providers and iteration plans. */
@NullMarked
package dev.picket.bench.catalog;

import org.jspecify.annotations.NullMarked;
