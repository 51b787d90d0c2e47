package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.lock.RowWriter;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.cluster.rows.RedisRowWriter;
import dev.picket.internal.store.KeyLocks;
import dev.picket.internal.store.StoreSpec;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One shared cache's components for the keys of one partition. */
final class StorePartition {
  final PartitionServices services;
  final AccessExpiryUpdater accessExpiry;
  final RowReader rowReader;
  final ReadProtocol readProtocol;
  final SharedTransaction.Factory transactions;
  final @Nullable RedisCommitProtocol commits;
  final EntryInspector inspector;
  final RemoteEventSubscription remoteEvents;
  final NearCache nearCache;

  StorePartition(
      StoreSpec spec,
      SharedStore.Factory factory,
      PartitionServices services,
      NearCacheGroup nearCaches,
      RowDecoder decoder) {
    this.services = services;
    Partition partition = services.getPartition();
    LeaseState leaseState = partition.leaseState;
    RowWriter rowWriter = services.locks().rowWriter();
    InDoubtRegistry inDoubt = factory.inDoubt();
    nearCache = nearCaches.addNearCache(leaseState);
    var eventCodec = new EventCodec(spec, decoder);
    accessExpiry =
        new AccessExpiryUpdater(
            spec,
            services.rows(),
            rowWriter,
            factory.recovery(),
            factory.failedWrites(),
            factory.executor(),
            nearCache);
    rowReader =
        new RowReader(
            spec, services.rows(), partition.session.rows.role(), decoder, accessExpiry, inDoubt);
    readProtocol =
        new ReadProtocol(
            spec.name(),
            spec.clock(),
            leaseState,
            services.fences(),
            services.registrations(),
            inDoubt,
            factory.recovery(),
            nearCache,
            rowReader,
            spec.calls());
    var changes =
        new RowChange.Factory(spec, decoder, UUID.fromString(partition.session.instanceId));
    var keyLocks = new KeyLocks(spec.name());
    transactions =
        new SharedTransaction.Factory(
            spec,
            keyLocks,
            leaseState,
            nearCache,
            rowReader,
            changes,
            rowWriter,
            eventCodec,
            partition.eventReader,
            inDoubt,
            factory.recovery(),
            factory.failedWrites());
    commits =
        rowWriter instanceof RedisRowWriter redisRows
            ? new RedisCommitProtocol(
                spec,
                leaseState,
                keyLocks,
                services.nearCaches(),
                nearCache,
                readProtocol,
                changes,
                redisRows,
                inDoubt,
                factory.failedWrites(),
                new CommitBackoff())
            : null;
    inspector =
        new EntryInspector(
            spec, leaseState, services.fences(), inDoubt, nearCache, services.rows(), decoder);
    remoteEvents = new RemoteEventSubscription(spec, partition.eventReader, eventCodec, decoder);
    services.nearCaches().register(spec.name(), nearCache);
  }
}
