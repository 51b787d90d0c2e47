package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.rows.RedisRowWriter;
import org.jspecify.annotations.Nullable;

/**
 * Skips one-script commits while they keep being declined, as they are in a cache whose keys have
 * other sharers. A declined commit costs a script, and the writer's cached entry. A data race only
 * repeats or skips an attempt.
 */
final class CommitBackoff {
  /**
   * Consecutive declines before the first skip. Attempts break even at a success rate of 1 in 3.
   */
  private static final int TOLERATED_DECLINE_COUNT = 3;

  private static final int MAX_SKIP_COUNT = 16;

  private int declineCount;
  private int remainingSkipCount;

  /** Whether the next write should attempt the commit. */
  boolean shouldAttempt() {
    if (remainingSkipCount <= 0) {
      return true;
    }
    remainingSkipCount--;
    return false;
  }

  /** {@code commit} is null if it was declined. */
  void recordOutcome(RedisRowWriter.@Nullable Commit commit) {
    declineCount = commit == null ? Math.min(declineCount + 1, MAX_SKIP_COUNT) : 0;
    if (declineCount >= TOLERATED_DECLINE_COUNT) {
      remainingSkipCount = Math.min(2 << (declineCount - TOLERATED_DECLINE_COUNT), MAX_SKIP_COUNT);
    }
  }
}
