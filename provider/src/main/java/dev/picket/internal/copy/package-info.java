/** Deep copies of values, from templates where possible and otherwise by serialization. */
@NullMarked
package dev.picket.internal.copy;

import org.jspecify.annotations.NullMarked;
