/** Picket as the second-level cache in Quarkus. Applications use none of these classes. */
@NullMarked
package dev.picket.quarkus.hibernate;

import org.jspecify.annotations.NullMarked;
