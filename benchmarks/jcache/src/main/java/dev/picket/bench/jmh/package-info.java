/** The JMH benchmarks, their baselines, and the runners that invoke JMH. */
@NullMarked
package dev.picket.bench.jmh;

import org.jspecify.annotations.NullMarked;
