/** The Redis transport: the only package that uses Jedis, and independent of the protocol. */
@NullMarked
package dev.picket.internal.redis;

import org.jspecify.annotations.NullMarked;
