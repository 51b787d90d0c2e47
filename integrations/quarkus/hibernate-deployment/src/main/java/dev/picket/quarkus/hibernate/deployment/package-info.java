/** The build step of the Quarkus extension for Hibernate. */
@NullMarked
package dev.picket.quarkus.hibernate.deployment;

import org.jspecify.annotations.NullMarked;
