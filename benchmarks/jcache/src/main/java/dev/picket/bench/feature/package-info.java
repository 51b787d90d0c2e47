/** Times tags, per-entry TTLs, bulk loads and asynchronous calls, each beside a baseline. */
@NullMarked
package dev.picket.bench.feature;

import org.jspecify.annotations.NullMarked;
