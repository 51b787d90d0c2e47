/** JCache's annotations and injection on Picket, for Payara. It has no API for applications. */
@NullMarked
package dev.picket.cdi;

import org.jspecify.annotations.NullMarked;
