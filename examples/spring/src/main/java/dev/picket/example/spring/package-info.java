/** A price service on Spring Boot. Its code does not mention Picket. */
@NullMarked
package dev.picket.example.spring;

import org.jspecify.annotations.NullMarked;
