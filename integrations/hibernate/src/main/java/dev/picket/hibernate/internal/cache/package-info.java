/** The Picket caches behind the regions: their manager, version entries and failure handling. */
@NullMarked
package dev.picket.hibernate.internal.cache;

import org.jspecify.annotations.NullMarked;
