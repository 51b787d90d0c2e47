/** The interfaces of a cache's storage, and the types that the local and shared stores both use. */
@NullMarked
package dev.picket.internal.store;

import org.jspecify.annotations.NullMarked;
