/** Code that runs inside the Cassandra test server. */
@NullMarked
package dev.picket.testkit.cassandra;

import org.jspecify.annotations.NullMarked;
