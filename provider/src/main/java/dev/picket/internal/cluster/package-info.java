/** An instance's membership: its Redis session, heartbeats, lease, epoch election and events. */
@NullMarked
package dev.picket.internal.cluster;

import org.jspecify.annotations.NullMarked;
