package dev.picket.internal.store.shared;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Positions;
import dev.picket.internal.cluster.RedisRows;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.recovery.FailedWriteReporter;
import dev.picket.internal.cluster.recovery.InDoubtRecovery;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.memory.MemoryTier;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.stats.CallType;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyHistory;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.OptimisticTransaction;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.TagValidator;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Iterators;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import dev.picket.internal.util.Tasks;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cache whose entries are rows that all instances share, with a near cache of them in memory. It
 * serves hits, and passes every other call to the partitions of its keys.
 */
public final class SharedStore implements DistributedStore {
  /** The collaborators that all shared caches of an instance have in common. */
  public record Factory(
      Partitioned<PartitionServices> partitions,
      InDoubtRegistry inDoubt,
      InDoubtRecovery recovery,
      FailedWriteReporter failedWrites,
      Executor executor) {

    public Store openStore(StoreSpec spec) {
      return new SharedStore(spec, this);
    }
  }

  private final StoreSpec spec;
  private final Factory factory;
  private final Clock clock;
  private final CallRecorder calls;

  /** Runs the parts of one call, in the span of that call. */
  private final Executor workers;

  private final NearCacheGroup nearCaches;
  private final Partitioned<StorePartition> partitions;
  private final PartitionDispatcher dispatcher;
  private final TagValidator tagValidator;

  private SharedStore(StoreSpec spec, Factory factory) {
    this.spec = spec;
    this.factory = factory;
    clock = spec.clock();
    calls = spec.calls();
    workers = calls.getTracing().wrapExecutor(factory.executor);
    nearCaches = new NearCacheGroup(spec, factory.executor);
    tagValidator = new TagValidator(spec.tags());
    var decoder = new RowDecoder(spec);
    partitions =
        factory.partitions.map(
            services -> new StorePartition(spec, factory, services, nearCaches, decoder));
    dispatcher = new PartitionDispatcher(partitions, workers);
  }

  @Override
  public @Nullable MemoryEntry getIfFresh(Object key) {
    return getIfFresh(key, clock);
  }

  @Override
  public @Nullable MemoryEntry getIfFresh(Object key, Clock time) {
    // Read before the clock, since later memory loads cannot overlap with that call.
    MemoryTier<NearCacheEntry> tier = nearCaches.getTier();
    long now = time.now();
    NearCacheEntry cached = tier.get(key);
    return cached != null && isStillFresh(cached, now) && cached.hasFreshTags(now) ? cached : null;
  }

  @Override
  public boolean isStillFresh(MemoryEntry entry, long now) {
    var cached = (NearCacheEntry) entry;
    Segment segment = cached.segment;
    if (segment == null || now >= segment.leaseState.getLeaseDeadline()) {
      return false;
    }
    int generation = segment.leaseState.getGeneration();
    // Read after the lease, which covers only the entries that were valid after it was granted.
    if (segment.closed || now >= cached.getFastPathDeadline()) {
      return false;
    }
    return cached.generation >= generation
        || partitions
            .get(cached.digest)
            .services
            .registrations()
            .tryUseUnderLease(spec.name(), cached, generation);
  }

  @Override
  public SharedKey createKey(Object key) {
    var shared = new SharedKey(spec.copyKey(key), spec.codecs().getKeyCodec());
    // A read rejects the same keys as a write: one that cannot be stored would always miss.
    shared.getDigest();
    shared.getEncoded();
    return shared;
  }

  @Override
  public Value createValue(Object value) {
    var stored = spec.encodeValue(value);
    return new SharedValue(stored.storedValue(), spec.weigh(stored.storedValue()), stored.bytes());
  }

  @Override
  public List<ReadResult> read(List<Key> keys, ReadResult.ReadMode mode) {
    return filterReads(keys, readUnfiltered(keys, mode), mode);
  }

  private List<ReadResult> readUnfiltered(List<Key> keys, ReadResult.ReadMode mode) {
    return dispatcher.mapByPartition(
        keys, (partition, some) -> partition.readProtocol.read(some, mode));
  }

  @Override
  public List<Supplier<ReadResult>> prefetch(List<Key> keys) {
    Iterator<Supplier<ReadResult>> reads =
        dispatcher
            .mapByPartition(keys, (partition, some) -> partition.readProtocol.prefetch(some))
            .iterator();
    return Lists.map(
        keys,
        key -> {
          Supplier<ReadResult> read = reads.next();
          return () ->
              filterReads(List.of(key), List.of(read.get()), ReadResult.ReadMode.VALUE).getFirst();
        });
  }

  private List<ReadResult> filterReads(
      List<Key> keys, List<ReadResult> results, ReadResult.ReadMode mode) {
    return tagValidator.filterReads(keys, results, some -> readUnfiltered(some, mode));
  }

  @Override
  public <S extends KeyState> void runByPartition(
      List<S> states, Threads threads, Consumer<List<S>> action) {
    Tasks.runForEach(
        partitions.groupByPartition(states, state -> SharedKey.of(state.key).getDigest()),
        threads == Threads.CALLER ? Runnable::run : workers,
        action);
  }

  @Override
  public boolean isUnchanged(Key key, MarkIssuer.IssuedMark since) {
    return since.shared() instanceof Positions(var fences)
        && fences.get(SharedKey.of(key).getDigest()).orElse(null) instanceof Fence position
        && getHistory(key, position) == KeyHistory.UNCHANGED;
  }

  @Override
  public Supplier<KeyHistory> watchHistory(Key key, FillCondition.Fence fence) {
    Fence position =
        dispatcher.getPartition(key).services.getPartition().leaseState.getLastPosition();
    return () -> getHistory(key, position);
  }

  private KeyHistory getHistory(Key key, @Nullable Fence since) {
    Target target = toTarget(key);
    return since == null || factory.inDoubt.isInDoubt(target)
        ? KeyHistory.UNKNOWN
        : dispatcher.getPartition(key).services.fences().getHistory(target, since);
  }

  @Override
  public Transaction lock(
      List<? extends KeyState> states, Transaction.Intent intent, LockNesting nesting) {
    return dispatcher
        .getPartition(states.getFirst().key)
        .transactions
        .beginTransaction(states, intent, nesting);
  }

  @Override
  public @Nullable OptimisticTransaction beginOptimistic(
      List<? extends KeyState> states, Transaction.Intent intent) {
    RedisCommitProtocol commits = dispatcher.getPartition(states.getFirst().key).commits;
    return commits == null ? null : commits.beginTransaction(states, intent);
  }

  @Override
  public CacheUnavailableException markInDoubt(List<Key> keys, CacheUnavailableException failure) {
    return factory.failedWrites.reportFailure(Lists.map(keys, this::toTarget), failure);
  }

  private Target toTarget(StorePartition partition) {
    return Target.ofCacheIn(
        spec.name(), partition.services.getPartition().index, partitions.getCount());
  }

  private Target toTarget(Key key) {
    return SharedKey.of(key).toTarget(spec.name());
  }

  @Override
  public LoadLock acquireLoadLock(List<LoadLock.Request> requests, Duration timeout) {
    var loadLock = new CompositeLoadLock(requests.size());
    dispatcher.forEachPartition(
        Lists.map(requests, LoadLock.Request::key),
        (partition, indexes) -> {
          List<Target> targets = Lists.map(indexes, index -> toTarget(requests.get(index).key()));
          List<Fence> fences = Lists.map(indexes, index -> (Fence) requests.get(index).fence());
          loadLock.addPart(
              indexes,
              calls.recordCall(
                  CallType.ACQUIRE_LOAD_LOCK,
                  targets.size(),
                  () -> partition.services.loadLocks().acquireLoadLock(targets, fences, timeout)));
        });
    return loadLock;
  }

  @Override
  public FillBlock blockFills(List<Key> keys) {
    List<Target> targets = Lists.map(keys, this::toTarget);
    return blockTargetFills(
        keys.size(),
        targets,
        blocker ->
            dispatcher.forEachPartition(
                keys,
                (partition, indexes) ->
                    blocker.accept(partition, Lists.map(indexes, targets::get))));
  }

  @Override
  public FillBlock blockAllFills() {
    return blockTargetFills(
        0,
        Lists.map(partitions.all(), this::toTarget),
        blocker ->
            dispatcher.forEachPartition(
                partition -> blocker.accept(partition, List.of(toTarget(partition)))));
  }

  /** {@code distributor} passes each partition its part of {@code targets}. */
  private FillBlock blockTargetFills(
      int keyCount,
      List<Target> targets,
      Consumer<BiConsumer<StorePartition, List<Target>>> distributor) {
    Queue<FillBlock> parts = new ConcurrentLinkedQueue<>();
    Runnable release = () -> Tasks.runForEach(List.copyOf(parts), workers, FillBlock::release);
    FillBlock fillBlock = () -> calls.recordTask(CallType.UNBLOCK_FILLS, keyCount, release);
    BiConsumer<StorePartition, List<Target>> blocker =
        (partition, some) ->
            parts.add(partition.services.getPartition().fillBlocks.blockFills(some));
    try {
      calls.recordTask(CallType.BLOCK_FILLS, keyCount, () -> distributor.accept(blocker));
      return fillBlock;
    } catch (CacheUnavailableException e) {
      fillBlock.release();
      throw factory.failedWrites.reportFailure(targets, e);
    }
  }

  @Override
  public void recordAccess(MemoryEntry entry, long now, long nanos) {
    var cached = (NearCacheEntry) entry;
    partitions.get(cached.digest).accessExpiry.recordAccess(cached, now, nanos);
  }

  @Override
  public boolean tryRecordAccess(MemoryEntry entry, long now, long nanos) {
    var cached = (NearCacheEntry) entry;
    return partitions.get(cached.digest).accessExpiry.tryRecordAccess(cached, now, nanos);
  }

  @Override
  public void clear() {
    calls.recordTask(CallType.CLEAR, 0, () -> dispatcher.forEachPartition(this::clearPartition));
  }

  private void clearPartition(StorePartition partition) {
    try {
      partition.services.locks().clearCache(spec.name());
    } catch (CacheUnavailableException e) {
      throw factory.failedWrites.reportFailure(List.of(toTarget(partition)), e);
    }
  }

  @Override
  public void invalidateFences() {
    calls.recordTask(
        CallType.INVALIDATE_FENCES,
        0,
        () ->
            dispatcher.forEachPartition(
                partition -> partition.services.locks().invalidateFences(spec.name())));
  }

  @Override
  public Iterator<Key> iterateKeys() {
    return Iterators.concatenate(
        Lists.map(partitions.all(), partition -> partition.rowReader::iterateKeys));
  }

  @Override
  public void sweep(Predicate<Key> tryHandle) {
    long now = clock.now();
    nearCaches.sweepEntries(cached -> {
      if (now >= cached.getHardDeadline()
          && !tryHandle.test(new SharedKey(cached.getKey(), spec.codecs().getKeyCodec()))) {
        cached.invalidate();
      }
    });
  }

  @Override
  public EntryReport inspect(Key key) {
    return dispatcher.getPartition(key).inspector.inspectKey(SharedKey.of(key));
  }

  @Override
  public byte @Nullable [] readPayload(Key key) {
    return dispatcher.getPartition(key).inspector.readPayload(SharedKey.of(key));
  }

  @Override
  public long getMemoryUsed() {
    return nearCaches.getTier().getUsedBytes();
  }

  @Override
  public long getMemoryEntryCount() {
    return nearCaches.getTier().getValueCount();
  }

  @Override
  public boolean canEvictRows() {
    return partitions.get(0).rowReader.redisRole() == RedisRows.Role.AUTHORITATIVE;
  }

  @Override
  public boolean hasRemoteListeners() {
    return partitions.all().stream()
        .anyMatch(
            partition -> partition.services.getPartition().eventReader.hasListeners(spec.name()));
  }

  @Override
  public void setEventConsumer(@Nullable Consumer<ChangeEvent> consumer) {
    dispatcher.forEachPartition(partition -> partition.remoteEvents.setConsumer(consumer));
  }

  @Override
  public void close() {
    dispatcher.forEachPartition(partition -> {
      partition.remoteEvents.setConsumer(null);
      partition.accessExpiry.close();
    });
    nearCaches.close();
    for (StorePartition partition : partitions.all()) {
      partition.services.nearCaches().unregister(spec.name(), partition.nearCache);
    }
  }
}
