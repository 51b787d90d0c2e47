package dev.picket.internal.write;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreWriter;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Write;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockTimeoutException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.cache.CacheException;

/** Splits a bulk write into batches of one partition, and handles the failure of each. */
record BatchDispatcher(
    Store store,
    ActiveWrites activeWrites,
    Supplier<StoreWriter.Threads> threadSelector,
    BatchRunner runner) {
  /** Runs one batch through the pipeline. */
  interface BatchRunner {
    void runBatch(List<PendingOperation> batch, Intent intent);
  }

  /** A call that fits in one batch fails as a whole, however many partitions its keys are in. */
  void runOverwrites(List<PendingOperation> operations) {
    List<Key> confirmedKeys = Collections.synchronizedList(new ArrayList<>(0));
    try {
      store.runByPartition(
          operations,
          threadSelector.get(),
          inPartition -> {
            runBatches(inPartition);
            if (inPartition.size() < operations.size() && operations.size() <= Batches.MAX_SIZE) {
              Lists.filter(inPartition, pending -> pending.write instanceof Write.Put)
                  .forEach(pending -> confirmedKeys.add(pending.key));
            }
          });
    } catch (CacheUnavailableException e) {
      throw store instanceof DistributedStore shared && !confirmedKeys.isEmpty()
          ? shared.markInDoubt(List.copyOf(confirmedKeys), e)
          : e;
    }
  }

  private void runBatches(List<PendingOperation> operations) {
    CacheException firstFailure = null;
    int startedCount = 0;
    for (List<PendingOperation> batch : Batches.of(operations)) {
      startedCount += batch.size();
      try {
        runner.runBatch(batch, Intent.OVERWRITE);
      } catch (CacheUnavailableException e) {
        List<Key> skipped = operations.stream().skip(startedCount).map(p -> p.key).toList();
        throw store instanceof DistributedStore shared ? shared.markInDoubt(skipped, e) : e;
      } catch (CacheException e) {
        firstFailure = firstFailure == null ? e : firstFailure;
      }
    }
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  /** Returns whether every operation ran. */
  boolean runFenced(List<PendingOperation> operations, Intent intent) {
    var stored = new AtomicBoolean(true);
    store.runByPartition(
        operations,
        threadSelector.get(),
        inPartition -> {
          for (List<PendingOperation> batch : Batches.of(inPartition)) {
            stored.compareAndSet(true, tryRunFenced(batch, intent));
          }
        });
    return stored.get();
  }

  private boolean tryRunFenced(List<PendingOperation> batch, Intent intent) {
    try {
      return activeWrites.tryRun(() -> runner.runBatch(batch, intent))
          && Lists.filter(batch, pending -> pending.superseded).isEmpty();
    } catch (CacheUnavailableException e) {
      batch.forEach(pending -> pending.failure = e);
      return false;
    }
  }

  void removeExpired(List<Key> keys) {
    var batch = Lists.map(keys, key -> new PendingOperation(key, null, Change.Remove.IF_EXPIRED));
    store.runByPartition(batch, StoreWriter.Threads.CALLER, this::runRemovalsIfExpired);
  }

  private void runRemovalsIfExpired(List<PendingOperation> batch) {
    try {
      activeWrites.tryRun(() -> runner.runBatch(batch, Intent.MAINTENANCE));
    } catch (LockTimeoutException _) {
      // A key that stays locked must not delay the other keys' events indefinitely.
      if (batch.size() > 1) {
        batch.forEach(pending -> removeExpired(List.of(pending.key)));
      }
    } catch (CacheUnavailableException _) {
      // The entries stay expired.
    }
  }
}
