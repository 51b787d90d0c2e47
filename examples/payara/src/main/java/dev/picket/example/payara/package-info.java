/** A price service on Payara. Its code does not mention Picket. */
@NullMarked
package dev.picket.example.payara;

import org.jspecify.annotations.NullMarked;
