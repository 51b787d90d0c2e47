/** Picket as Spring Boot's cache manager. */
@NullMarked
package dev.picket.spring;

import org.jspecify.annotations.NullMarked;
