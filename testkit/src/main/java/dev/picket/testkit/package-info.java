/** Real Redis and CQL servers, fault proxies and child JVMs for tests, all on loopback. */
@NullMarked
package dev.picket.testkit;

import org.jspecify.annotations.NullMarked;
