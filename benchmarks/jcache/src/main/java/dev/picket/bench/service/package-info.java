/** The scenarios of the service section, which run several instances in one worker JVM. */
@NullMarked
package dev.picket.bench.service;

import org.jspecify.annotations.NullMarked;
