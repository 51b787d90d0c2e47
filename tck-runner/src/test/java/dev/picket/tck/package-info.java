/** Runs the published JCache TCK, and checks that all of it ran. */
@NullMarked
package dev.picket.tck;

import org.jspecify.annotations.NullMarked;
