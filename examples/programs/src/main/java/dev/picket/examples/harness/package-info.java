/** Starts servers, generates load and checks the results. Applications do not need this code. */
@NullMarked
package dev.picket.examples.harness;

import org.jspecify.annotations.NullMarked;
