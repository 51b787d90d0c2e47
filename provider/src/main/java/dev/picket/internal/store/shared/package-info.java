/** The store that joins memory, coherence and rows by the protocol in docs/architecture.md. */
@NullMarked
package dev.picket.internal.store.shared;

import org.jspecify.annotations.NullMarked;
