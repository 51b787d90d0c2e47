/** Java serialization extended to POJOs, and the class filter and limits for decoding. */
@NullMarked
package dev.picket.internal.serial;

import org.jspecify.annotations.NullMarked;
