/** A small shop whose two instances share a database and a second-level cache. */
@NullMarked
package dev.picket.examples.shop;

import org.jspecify.annotations.NullMarked;
