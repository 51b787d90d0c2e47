package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.Target;
import dev.picket.internal.key.Digest;
import dev.picket.internal.row.EntryStore;
import java.util.List;
import java.util.function.Function;

/**
 * The only writer of rows under a lock. Cache operations, access expiry and recovery all pass
 * through it, so each first waits for its revocation.
 */
public abstract class RowWriter {
  /** Writes one batch of rows of the targets that {@code lock} holds. */
  public final <T> void writeRows(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    lock.awaitAcks();
    if (!items.isEmpty()) {
      applyMutations(lock, items, toMutation);
    }
  }

  /**
   * As {@link #writeRows}, but leaves it to the unlock of {@code lock} to store rows in Redis.
   * Until then, or until {@link #flushRows}, a read may find the old rows.
   */
  public final <T> void writeRowsAtUnlock(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    lock.awaitAcks();
    applyMutationsAtUnlock(lock, items, toMutation);
  }

  /** Makes the rows of {@link #writeRowsAtUnlock} readable before the unlock. */
  public abstract void flushRows(RedisLock lock);

  /** Deletes the rows of {@code targets}, which {@code lock} has revoked, and unlocks it. */
  public final void deleteAndUnlock(RedisLock lock, List<Target> targets) {
    List<Digest> digests = Target.getDigests(targets);
    // Also with no digests: an in-doubt record must not end while an earlier entry is cached.
    writeRows(lock, digests, EntryStore.Delete::new);
    if (digests.size() < targets.size()) {
      clearRows(lock);
    }
    lock.confirmAndUnlock();
  }

  protected abstract <T> void applyMutations(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation);

  protected abstract <T> void applyMutationsAtUnlock(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation);

  protected abstract void clearRows(RedisLock lock);
}
