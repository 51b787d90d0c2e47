/** The versions of tags, in memory for a local manager, and as entries for a shared one. */
@NullMarked
package dev.picket.internal.tag;

import org.jspecify.annotations.NullMarked;
