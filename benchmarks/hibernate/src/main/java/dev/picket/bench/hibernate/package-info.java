/** A cached find and a cached query, with Picket's region factory and with its peers. */
@NullMarked
package dev.picket.bench.hibernate;

import org.jspecify.annotations.NullMarked;
