/** Workarounds for the CQL driver and Netty: the only package that uses their internal classes. */
@NullMarked
package dev.picket.internal.cql.compat;

import org.jspecify.annotations.NullMarked;
