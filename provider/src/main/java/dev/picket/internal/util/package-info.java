/** Utilities for time, threads, collections, reflection and exceptions. */
@NullMarked
package dev.picket.internal.util;

import org.jspecify.annotations.NullMarked;
