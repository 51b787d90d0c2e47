/** Static analysis of the bytecode of a key's {@code equals} method. */
@NullMarked
package dev.picket.internal.key.bytecode;

import org.jspecify.annotations.NullMarked;
