/** The command-line tool, {@code bin/picket}. */
@NullMarked
package dev.picket.cli;

import org.jspecify.annotations.NullMarked;
