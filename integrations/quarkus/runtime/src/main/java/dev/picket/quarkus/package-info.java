/** Picket as the backend of Quarkus's cache. Applications use none of these classes. */
@NullMarked
package dev.picket.quarkus;

import org.jspecify.annotations.NullMarked;
