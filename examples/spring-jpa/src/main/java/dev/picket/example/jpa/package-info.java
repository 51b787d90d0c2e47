/** A catalog on Spring Data JPA, with a second-level cache and cached methods. */
@NullMarked
package dev.picket.example.jpa;

import org.jspecify.annotations.NullMarked;
