/** Creates and configures a client for each JCache provider. */
@NullMarked
package dev.picket.bench.client;

import org.jspecify.annotations.NullMarked;
