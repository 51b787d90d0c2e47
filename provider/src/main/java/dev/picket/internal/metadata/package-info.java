/** What an entry has from its options: its own TTLs, and the versions of its tags. */
@NullMarked
package dev.picket.internal.metadata;

import org.jspecify.annotations.NullMarked;
