/** Tests that run against both the local and the shared store. */
@NullMarked
package dev.picket.contract;

import org.jspecify.annotations.NullMarked;
