package dev.picket.internal.cluster.recovery;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import org.jspecify.annotations.Nullable;

/**
 * One failed write of a target. A later failure on the same instance has the same name and a higher
 * timestamp.
 *
 * @param page the partition that holds {@code controlRecord}
 * @param abandonedIn the epoch in which an abandoned lock represents this record, if any
 */
public record InDoubtRecord(
    Target target, String page, ControlRecord controlRecord, @Nullable Epoch abandonedIn) {
  /** The page of the records that are in the control partition itself. */
  static final String CONTROL_PAGE = "";

  String getName() {
    return controlRecord.name();
  }

  boolean isAbandonedIn(@Nullable Epoch epoch) {
    return abandonedIn != null && abandonedIn.equals(epoch);
  }
}
