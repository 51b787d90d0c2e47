/**
 * Hibernate's second-level cache on Picket. See {@link dev.picket.hibernate.PicketRegionFactory}.
 */
@NullMarked
package dev.picket.hibernate;

import org.jspecify.annotations.NullMarked;
