/** A shop whose prices are cached with Quarkus's annotations. */
@NullMarked
package dev.picket.examples.quarkus;

import org.jspecify.annotations.NullMarked;
