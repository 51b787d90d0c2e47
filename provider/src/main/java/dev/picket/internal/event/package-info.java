/** Delivers entry events to JCache listeners. */
@NullMarked
package dev.picket.internal.event;

import org.jspecify.annotations.NullMarked;
