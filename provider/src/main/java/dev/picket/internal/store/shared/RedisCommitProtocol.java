package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.NearCaches;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.recovery.FailedWriteReporter;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.cluster.rows.RedisRowWriter;
import dev.picket.internal.key.Digest;
import dev.picket.internal.store.KeyLocks;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.OptimisticTransaction;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.TagValidator;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockTimeoutException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** With Redis alone, writes keys that have no other sharer in one script. */
record RedisCommitProtocol(
    StoreSpec spec,
    LeaseState leaseState,
    KeyLocks keyLocks,
    NearCaches nearCaches,
    NearCache nearCache,
    ReadProtocol readProtocol,
    RowChange.Factory changeFactory,
    RedisRowWriter rowWriter,
    InDoubtRegistry inDoubt,
    FailedWriteReporter failedWrites,
    CommitBackoff backoff) {
  @Nullable OptimisticTransaction beginTransaction(List<? extends KeyState> states, Intent intent) {
    List<SharedKey> keys = Lists.map(states, state -> SharedKey.of(state.key));
    // A fill usually follows a removal, which has cleared the sharers.
    if (intent != Intent.FILL && !backoff.shouldAttempt()) {
      return null;
    }
    // Unequal keys with one digest need the locked path, which writes only the last.
    if (intent == Intent.MAINTENANCE
        || (keys.size() > 1
            && Set.copyOf(Lists.map(keys, SharedKey::getDigest)).size() < keys.size())) {
      return null;
    }
    try {
      return new Attempt(states, intent, keyLocks.lock(states, intent));
    } catch (LockTimeoutException e) {
      throw intent == Intent.OVERWRITE ? failedWrites.reportFailure(toTargets(states), e) : e;
    }
  }

  private List<Target> toTargets(List<? extends KeyState> states) {
    return Lists.map(states, state -> SharedKey.of(state.key).toTarget(spec.name()));
  }

  private final class Attempt implements OptimisticTransaction {
    private final List<? extends KeyState> states;
    private final Intent intent;
    private final KeyLocks.LockHandle localLock;

    /** The fence that each key must still have, or null if its write does not depend on it. */
    private final List<@Nullable Fence> expectedFences;

    Attempt(List<? extends KeyState> states, Intent intent, KeyLocks.LockHandle localLock) {
      this.states = states;
      this.intent = intent;
      this.localLock = localLock;
      expectedFences =
          Lists.<KeyState, @Nullable Fence>map(List.copyOf(states), state -> (Fence) state.fence);
    }

    @Override
    public boolean tryRead() {
      // An extension changes a row's deadline under the same fence.
      if (spec.accessExpiry()) {
        return false;
      }
      List<ReadResult> results =
          readProtocol.read(Lists.map(states, state -> state.key), ReadResult.ReadMode.VALUE);
      for (int i = 0; i < states.size(); i++) {
        KeyState state = states.get(i);
        // Only the cached entry tells an undecodable row from a missing one.
        NearCacheEntry cached = nearCache.findEntry(SharedKey.of(state.key));
        if (cached == null
            || !results.get(i).condition().equals(cached.fence)
            || (state.fence != null && !state.fence.equals(cached.fence))) {
          return false;
        }
        cached.copyTo(state);
        state.tier = results.get(i).tier();
        expectedFences.set(i, cached.fence);
      }
      return new TagValidator(spec.tags()).filterStates(states);
    }

    @Override
    public boolean tryWrite() {
      int writeCount = Lists.filter(states, state -> state.write != null).size();
      if (writeCount == 0) {
        // The operations have only read. A fill needs the locked path to learn if its fence is
        // valid.
        return states.getFirst().fence == null;
      }
      if (writeCount < states.size()
          || !inDoubt.isEmpty()
          || !leaseState.canLock()
          || !(leaseState.getReadableEpoch() instanceof Epoch epoch)) {
        return false;
      }
      long version = epoch.tokenClock.getMicros();
      List<RowChange> changes =
          Lists.map(
              states,
              state ->
                  changeFactory.createChange(
                      SharedKey.of(state.key), requireNonNull(state.write), version));
      List<Target> targets = toTargets(states);
      // Before the script: no revocation will be sent, and its reply may be lost.
      List<Digest> digests = Target.getDigests(targets);
      nearCache.committingDigests.addAll(digests);
      targets.forEach(nearCaches::invalidate);
      List<NearCache.Placeholder> placeholders =
          Lists.map(states, state -> nearCache.installWritePlaceholder(SharedKey.of(state.key), 0));
      try {
        var commit =
            rowWriter.tryCommit(
                epoch,
                spec.name(),
                intent,
                Lists.map(changes, RowChange::mutation),
                expectedFences);
        for (int i = 0; commit != null && i < states.size(); i++) {
          if (commit.fences().conditions().get(i) instanceof Fence fence
              && !inDoubt.isInDoubt(targets.get(i))) {
            placeholders
                .get(i)
                .installEntry(changes.get(i).entry(), fence, commit.fences().generation());
          }
          // If this placeholder was removed, a reader that has the old row may have installed its
          // own.
          nearCaches.revoke(targets.get(i), commit.revocation());
        }
        if (intent != Intent.FILL) {
          backoff.recordOutcome(commit);
        }
        return commit != null;
      } catch (CacheUnavailableException e) {
        if (intent == Intent.FILL) {
          // The row is correct whether or not it was stored.
          targets.forEach(nearCaches::invalidate);
          throw e;
        }
        throw failedWrites.reportFailure(targets, e);
      } finally {
        placeholders.forEach(placeholder -> placeholder.finish(null));
        digests.forEach(nearCache.committingDigests::remove);
      }
    }

    @Override
    public void close() {
      localLock.release();
    }
  }
}
