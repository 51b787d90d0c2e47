package dev.picket.internal.cluster;

import dev.picket.internal.store.FillCondition;

/**
 * A key's version, which a fill checks: while Redis has an equal fence, the key has not been
 * revoked. It also denotes the {@code position} of a revocation or a mark.
 */
public record Fence(Epoch epoch, long position) implements FillCondition.Fence {
  /** Returns {@code position}, or -1, which no fence has, if {@code current} is another epoch. */
  public long getPositionIn(Epoch current) {
    return epoch.equals(current) ? position : -1;
  }
}
