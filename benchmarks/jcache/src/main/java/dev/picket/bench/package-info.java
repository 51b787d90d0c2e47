/**
 * The {@code bin/bench} command, which starts a worker JVM for each provider and collects the
 * results.
 */
@NullMarked
package dev.picket.bench;

import org.jspecify.annotations.NullMarked;
