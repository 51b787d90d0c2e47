/** The tables in Scylla, and the only user of the CQL driver. */
@NullMarked
package dev.picket.internal.cql;

import org.jspecify.annotations.NullMarked;
