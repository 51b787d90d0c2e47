/** An HTTP service that answers every request from one large object. */
@NullMarked
package dev.picket.examples.largeobject;

import org.jspecify.annotations.NullMarked;
