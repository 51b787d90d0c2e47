/**
 * Injects faults into workers and servers, and checks the recorded history against the guarantees.
 */
@NullMarked
package dev.picket.faults;

import org.jspecify.annotations.NullMarked;
