package dev.picket.internal.store;

import java.time.Duration;

/** Prevents fences from being issued, for some keys or for a whole cache. */
public interface FillBlock {

  Duration MAX_DURATION = Duration.ofMinutes(10);

  /** Unblocks fills. The entries must have been removed, or marked in doubt. */
  void release();
}
