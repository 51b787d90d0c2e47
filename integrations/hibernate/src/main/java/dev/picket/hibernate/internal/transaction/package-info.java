/** Per-transaction state: which loads may be stored, and which keys a commit invalidates. */
@NullMarked
package dev.picket.hibernate.internal.transaction;

import org.jspecify.annotations.NullMarked;
