/** Computes entries' deadlines from a cache's expiry policy and TTL settings. */
@NullMarked
package dev.picket.internal.expiry;

import org.jspecify.annotations.NullMarked;
