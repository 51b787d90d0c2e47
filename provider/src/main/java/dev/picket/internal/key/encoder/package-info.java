/** The built-in key encoders for classes of the JDK and of common libraries. */
@NullMarked
package dev.picket.internal.key.encoder;

import org.jspecify.annotations.NullMarked;
