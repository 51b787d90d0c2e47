/** The interface to the server that stores a namespace's shared rows. */
@NullMarked
package dev.picket.internal.row;

import org.jspecify.annotations.NullMarked;
