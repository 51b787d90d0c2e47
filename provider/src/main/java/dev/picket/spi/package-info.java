/** The logic that framework modules share. Applications do not need it. */
@NullMarked
package dev.picket.spi;

import org.jspecify.annotations.NullMarked;
