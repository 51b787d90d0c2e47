/** Checks the samples and links of README.md and docs/ against the code. */
@NullMarked
package dev.picket.manual;

import org.jspecify.annotations.NullMarked;
