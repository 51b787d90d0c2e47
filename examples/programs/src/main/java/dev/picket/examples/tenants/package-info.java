/** A multi-tenant service that invalidates all entries of one tenant with a tag. */
@NullMarked
package dev.picket.examples.tenants;

import org.jspecify.annotations.NullMarked;
