/** Loading and validation of the {@code picket.*} settings. */
@NullMarked
package dev.picket.internal.config;

import org.jspecify.annotations.NullMarked;
