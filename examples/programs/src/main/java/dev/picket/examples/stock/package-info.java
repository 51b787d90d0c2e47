/** Two ways to cache a SQL table without stale reads after a completed update. */
@NullMarked
package dev.picket.examples.stock;

import org.jspecify.annotations.NullMarked;
