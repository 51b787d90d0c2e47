/** Picket's public API: its extensions of JCache. The {@code internal} packages are not API. */
@NullMarked
package dev.picket;

import org.jspecify.annotations.NullMarked;
