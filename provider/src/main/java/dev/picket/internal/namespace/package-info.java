/** Assembles and administers one instance's membership of a namespace. */
@NullMarked
package dev.picket.internal.namespace;

import org.jspecify.annotations.NullMarked;
