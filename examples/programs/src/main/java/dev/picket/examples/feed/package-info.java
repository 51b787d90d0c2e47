/** Caches an expensive result, with background refresh and stampede protection. */
@NullMarked
package dev.picket.examples.feed;

import org.jspecify.annotations.NullMarked;
