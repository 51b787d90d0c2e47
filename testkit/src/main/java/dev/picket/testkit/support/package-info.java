/** Polling, ports, files and process cleanup, on which the test servers and proxies are built. */
@NullMarked
package dev.picket.testkit.support;

import org.jspecify.annotations.NullMarked;
