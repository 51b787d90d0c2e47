/** The build steps of the Quarkus extension. */
@NullMarked
package dev.picket.quarkus.deployment;

import org.jspecify.annotations.NullMarked;
