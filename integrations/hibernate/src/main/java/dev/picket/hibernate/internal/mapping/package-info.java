/**
 * What the cache derives from Hibernate's mapping model: fingerprints, table aliases and canonical
 * ids.
 */
@NullMarked
package dev.picket.hibernate.internal.mapping;

import org.jspecify.annotations.NullMarked;
