/** Tests of several instances on one namespace, in one JVM or in two. */
@NullMarked
package dev.picket.instances;

import org.jspecify.annotations.NullMarked;
