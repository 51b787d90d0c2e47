/** Forces the interleavings that the protocol must handle, with fault proxies and real servers. */
@NullMarked
package dev.picket.races;

import org.jspecify.annotations.NullMarked;
