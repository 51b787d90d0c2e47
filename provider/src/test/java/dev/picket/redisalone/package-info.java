/** Tests of a namespace that keeps its rows in Redis. */
@NullMarked
package dev.picket.redisalone;

import org.jspecify.annotations.NullMarked;
