package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.EventStreamReader;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceBatch;
import dev.picket.internal.cluster.lock.RedisLock;
import dev.picket.internal.cluster.lock.RowWriter;
import dev.picket.internal.cluster.recovery.FailedWriteReporter;
import dev.picket.internal.cluster.recovery.InDoubtRecovery;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.KeyLocks;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.TagValidator;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import dev.picket.internal.util.LockTimeoutException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The write protocol for one batch of a cache's keys. */
final class SharedTransaction implements Transaction.Distributed {

  /** A key's state, and what this instance knows of its row. */
  private static final class TransactionKey {
    final KeyState state;
    final SharedKey key;
    final Target target;

    /** The cached entry from before the lock, which may have been revoked since. */
    @Nullable NearCacheEntry entryBeforeLock;

    /** The row's current content, to be cached under the fence that the unlock returns. */
    @Nullable NearCacheEntry rowEntry;

    NearCache.@Nullable Placeholder placeholder;

    TransactionKey(KeyState state, String cache) {
      this.state = state;
      key = SharedKey.of(state.key);
      target = key.toTarget(cache);
    }
  }

  /** The collaborators of one cache's transactions. */
  record Factory(
      StoreSpec spec,
      KeyLocks keyLocks,
      LeaseState leaseState,
      NearCache nearCache,
      RowReader rowReader,
      RowChange.Factory changes,
      RowWriter rowWriter,
      EventCodec eventCodec,
      EventStreamReader eventReader,
      InDoubtRegistry inDoubt,
      InDoubtRecovery recovery,
      FailedWriteReporter failedWrites) {
    Transaction beginTransaction(
        List<? extends KeyState> states, Intent intent, LockNesting nesting) {
      var transaction = new SharedTransaction(this, states, intent);
      try {
        transaction.runStep(() -> transaction.acquireLocks(states, nesting));
        return transaction;
      } catch (RuntimeException | Error e) {
        transaction.close();
        throw e;
      }
    }
  }

  private final Factory factory;
  private final Clock clock;
  private final Intent intent;
  private final List<TransactionKey> txKeys;
  private KeyLocks.@Nullable LockHandle localLock;

  private @Nullable RedisLock lock;

  /** Whether a failure from here on leaves the keys in doubt. */
  private boolean invalidateOnFailure;

  /** Whether no row write has been sent, so that unlocking needs no repair. */
  private boolean rowsUnmodified = true;

  private SharedTransaction(Factory factory, List<? extends KeyState> states, Intent intent) {
    this.factory = factory;
    this.intent = intent;

    clock = factory.spec.clock();
    invalidateOnFailure = intent.requiresCompletion();
    txKeys = Lists.map(states, state -> new TransactionKey(state, factory.spec.name()));
  }

  private void acquireLocks(List<? extends KeyState> states, LockNesting nesting) {
    var deadline = Deadline.after(KeyLocks.getLockTimeout(intent));
    localLock = factory.keyLocks.lock(states, intent);
    List<Target> targets = new ArrayList<>(txKeys.size());
    List<Fence> fences = new ArrayList<>(0);

    for (TransactionKey txKey : txKeys) {
      txKey.entryBeforeLock = factory.nearCache.findEntry(txKey.key);
      targets.add(txKey.target);
      if (txKey.state.fence != null) {
        fences.add((Fence) txKey.state.fence);
      }
    }
    RedisLock.Mode mode =
        switch (intent) {
          case DECIDE, INSERT -> RedisLock.Mode.DECIDE;
          case MAINTENANCE -> RedisLock.Mode.TRY;
          case OVERWRITE -> RedisLock.Mode.OVERWRITE;
          case FILL -> RedisLock.Mode.FILL;
          case REPLACE -> RedisLock.Mode.REPLACE;
        };
    boolean canPrefetch = factory.rowReader.canPrefetch();
    IntPredicate readsRow =
        i ->
            canPrefetch
                && txKeys.get(i).state.needsEntry
                && findReusableEntry(txKeys.get(i)) == null;
    var request = new RedisLock.Request(targets, mode, fences, readsRow, nesting);
    lock = factory.recovery.repairAndLock(request, deadline);
    for (int i = 0; i < txKeys.size(); i++) {
      txKeys.get(i).state.superseded = !lock.isLocked(i);
    }
  }

  private RedisLock getLock() {
    return requireNonNull(lock);
  }

  /** Runs a step that may have taken effect even if it throws. */
  private void runStep(Runnable step) {
    try {
      step.run();
    } catch (CacheUnavailableException e) {
      // An operation that timed out before it could decide has no change to make.
      invalidateOnFailure &= !(intent == Intent.DECIDE && e instanceof LockTimeoutException);
      rowsUnmodified &= !invalidateOnFailure;
      releaseLocks();
      throw invalidateOnFailure
          ? factory.failedWrites.reportFailure(
              txKeys.stream().filter(k -> !k.state.superseded).map(k -> k.target).toList(), e)
          : e;
    }
  }

  @Override
  public boolean hasRemoteListeners() {
    return getLock().hasListeners();
  }

  @Override
  public void read() {
    List<TransactionKey> uncached = new ArrayList<>(0);
    for (int i = 0; i < txKeys.size(); i++) {
      TransactionKey txKey = txKeys.get(i);
      if (txKey.state.superseded) {
        continue;
      }
      if (findReusableEntry(txKey) instanceof NearCacheEntry cached
          && cached.isConsistentWithRow(clock)
          && (isValidUnderLease(cached)
              || (getLock().getPreviousFence(i) instanceof Fence fence
                  && fence.equals(cached.fence)))) {
        cached.copyTo(txKey.state);
      } else {
        uncached.add(txKey);
      }
    }
    if (!uncached.isEmpty()) {
      runStep(() -> readRows(uncached));
    }
    runStep(this::discardOutdatedEntries);
  }

  /** Returns the cached entry that may serve as the old entry, if it is still valid once locked. */
  private @Nullable NearCacheEntry findReusableEntry(TransactionKey txKey) {
    // Extensions change a row's deadline under the same fence.
    return factory.spec.accessExpiry() ? null : txKey.entryBeforeLock;
  }

  private void discardOutdatedEntries() {
    if (!new TagValidator(factory.spec.tags()).filterStates(Lists.map(txKeys, k -> k.state))) {
      throw new CacheUnavailableException(
          "Cannot read the tag versions of an entry of cache '%s' while a server is down"
              .formatted(factory.spec.name()));
    }
  }

  /** Whether {@code cached} was valid until this lock's own revocation. */
  private boolean isValidUnderLease(NearCacheEntry cached) {
    return getLock().isUnderLease()
        && factory.leaseState.coversGeneration(cached.generation)
        && cached.wasValidUntil(new Fence(getLock().getEpoch(), getLock().getRevokedAt()));
  }

  private void readRows(List<TransactionKey> uncached) {
    List<NearCacheEntry> entries =
        factory.rowReader.readEntries(
            Lists.map(uncached, txKey -> txKey.key), getLock().getLockedRows());
    for (int i = 0; i < uncached.size(); i++) {
      TransactionKey txKey = uncached.get(i);
      txKey.rowEntry = entries.get(i);
      txKey.rowEntry.copyTo(txKey.state);
      txKey.state.tier = factory.rowReader.getTier();
    }
  }

  @Override
  public void revoke() {
    List<TransactionKey> changing = getChangingKeys();
    if (!changing.isEmpty()) {
      runStep(() -> getLock().revokeAndAwaitAcks(Lists.map(changing, txKey -> txKey.target)));
    }
  }

  @Override
  public void write() {
    List<TransactionKey> changing = getChangingKeys();
    if (!changing.isEmpty()) {
      rowsUnmodified = false;
      invalidateOnFailure = true;
      runStep(() -> writeRows(keepLastOfEachDigest(changing)));
    }
  }

  private void writeRows(List<TransactionKey> changing) {
    if (factory.rowReader.usesRedisRows()) {
      factory.rowWriter.writeRowsAtUnlock(getLock(), changing, this::createMutation);
    } else {
      factory.rowWriter.writeRows(getLock(), changing, this::createMutation);
    }
  }

  /** Unequal keys can have one digest, and one token must never write two contents to its row. */
  private static List<TransactionKey> keepLastOfEachDigest(List<TransactionKey> changing) {
    if (changing.size() == 1) {
      return changing;
    }
    Map<Target, TransactionKey> byTarget = LinkedHashMap.newLinkedHashMap(changing.size());
    for (TransactionKey txKey : changing) {
      if (byTarget.put(txKey.target, txKey) instanceof TransactionKey superseded) {
        superseded.rowEntry = null;
      }
    }
    return List.copyOf(byTarget.values());
  }

  private EntryStore.Mutation createMutation(TransactionKey txKey) {
    installPlaceholder(txKey);
    RowChange change =
        factory.changes.createChange(
            txKey.key, requireNonNull(txKey.state.write), getLock().getToken());
    // Another sharer is likely to load a removed key next, and would have to revoke a cached
    // absence.
    boolean skip =
        change.mutation() instanceof EntryStore.Delete && getLock().hasOtherSharers(txKey.target);
    txKey.rowEntry = skip ? null : change.entry();
    return change.mutation();
  }

  /** Call it before the unlock, so that any later revocation finds the placeholder. */
  private void installPlaceholder(TransactionKey txKey) {
    if (txKey.placeholder == null) {
      txKey.placeholder =
          factory.nearCache.installWritePlaceholder(txKey.key, getLock().getRevokedAt());
    }
  }

  @Override
  public void prepareToQueueEvents() {
    runStep(() -> factory.rowWriter.flushRows(getLock()));
    factory.eventReader.awaitEvents(getLock().getEpoch(), getLock().getLastEventNumber());
  }

  @Override
  public void confirm(List<ChangeEvent> events) {
    if (rowsUnmodified) {
      releaseLocks();
    } else {
      List<byte[]> published = hasRemoteListeners() ? factory.eventCodec.encode(events) : List.of();
      runStep(() -> unlockAndCache(published));
    }
  }

  /** Unlocks if {@code rowsUnmodified}, and otherwise abandons the locks. */
  private void releaseLocks() {
    if (lock == null) {
      return;
    }
    try {
      if (rowsUnmodified && lock.isHeld()) {
        unlockAndCache(List.of());
      }
    } catch (CacheUnavailableException _) {
      // Nothing was written, and a lost lock does not make the read stale.
    } finally {
      for (TransactionKey txKey : txKeys) {
        if (txKey.placeholder != null) {
          txKey.placeholder.finish(null);
        }
      }
      lock.close();
      lock = null;
    }
  }

  private void unlockAndCache(List<byte[]> events) {
    for (TransactionKey txKey : txKeys) {
      if (txKey.rowEntry != null) {
        installPlaceholder(txKey);
      }
    }
    FenceBatch fences = getLock().confirmAndUnlock(events, i -> txKeys.get(i).rowEntry != null);
    for (int i = 0; i < txKeys.size(); i++) {
      TransactionKey txKey = txKeys.get(i);
      if (txKey.placeholder != null
          && txKey.rowEntry != null
          && fences.conditions().get(i) instanceof Fence fence
          && !factory.inDoubt.isInDoubt(txKey.target)) {
        txKey.placeholder.installEntry(txKey.rowEntry, fence, fences.generation());
      }
    }
  }

  @Override
  public void close() {
    try {
      releaseLocks();
    } finally {
      if (localLock != null) {
        localLock.release();
      }
    }
  }

  private List<TransactionKey> getChangingKeys() {
    return Lists.filter(txKeys, txKey -> txKey.state.write != null);
  }
}
