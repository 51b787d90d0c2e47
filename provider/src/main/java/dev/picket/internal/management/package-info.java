/** MBeans, meters and traces. Micrometer and OpenTelemetry are optional dependencies. */
@NullMarked
package dev.picket.internal.management;

import org.jspecify.annotations.NullMarked;
