/** The JCache cache manager and cache, and the cache's view for cached methods. */
@NullMarked
package dev.picket.internal.jcache;

import org.jspecify.annotations.NullMarked;
