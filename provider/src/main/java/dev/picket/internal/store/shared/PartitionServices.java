package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.lock.FenceService;
import dev.picket.internal.cluster.lock.LoadLockService;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.row.EntryStore;

/** The collaborators that all shared caches of an instance have in common in one partition. */
public record PartitionServices(
    LockService locks,
    NearCacheRegistry nearCaches,
    EntryStore rows,
    FenceService fences,
    RegistrationRenewer registrations,
    LoadLockService loadLocks) {

  Partition getPartition() {
    return locks.partition();
  }
}
