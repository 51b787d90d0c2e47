/** The worker JVM's entry point, and the scenarios that run without JMH. */
@NullMarked
package dev.picket.bench.worker;

import org.jspecify.annotations.NullMarked;
