package dev.picket.internal.namespace;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.Status;
import dev.picket.internal.cluster.AckWaitStatistics;
import dev.picket.internal.cluster.InstanceIdentity;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Membership;
import dev.picket.internal.cluster.Membership.LeaveMode;
import dev.picket.internal.cluster.NamespaceLayout;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Positions;
import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.cluster.ShardRouter;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceService;
import dev.picket.internal.cluster.lock.LoadLockService;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.cluster.recovery.FailedWriteReporter;
import dev.picket.internal.cluster.recovery.InDoubtRecovery;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.cluster.rows.RowReclaimer;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.shared.NearCacheRegistry;
import dev.picket.internal.store.shared.PartitionServices;
import dev.picket.internal.store.shared.RegistrationRenewer;
import dev.picket.internal.store.shared.SharedStore;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import dev.picket.internal.util.Tasks;
import dev.picket.internal.util.Throwables;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates the components that an instance's shared caches have in common, and runs their tasks. */
public final class SharedBackend implements AutoCloseable {
  private final SharedModeSettings settings;
  private final TaskExecutor executor;
  private final InstanceIdentity identity = InstanceIdentity.create();
  private final RedisTransport transport;
  private final Partitioned<Partition> partitions;
  private final ShardRouter router;
  private final RowStorage storage;
  private final AckWaitStatistics ackWaits = new AckWaitStatistics();
  private final SharedStore.Factory stores;
  private final NamespaceAdmin admin;

  /** Also with Scylla, for the rows that the namespace had on Redis alone. */
  private final List<RowReclaimer> reclaimers;

  private final List<PeriodicTask> redisTasks = new ArrayList<>();
  private final List<PeriodicTask> rowTasks = new CopyOnWriteArrayList<>();
  private volatile LeaveMode leaveMode = LeaveMode.KEEP;

  private SharedBackend(SharedModeSettings settings, Clock clock, TaskExecutor executor) {
    this.settings = settings;
    this.executor = executor;
    transport = new RedisTransport(settings.redis(), executor);
    // On another thread, for the reason in startTasks().
    var layout =
        Throwables.joinOrRethrow(
            CompletableFuture.supplyAsync(
                () -> new NamespaceLayout(settings, transport), executor));
    var context =
        new Partition.Context(settings, layout, identity, ackWaits, new HeartbeatListener(), clock);
    var keys = RedisKeys.create(settings.namespace(), layout.partitionCount);
    var nearCaches = keys.map(_ -> new NearCacheRegistry());
    partitions =
        Partitioned.create(
            keys.getCount(),
            index -> new Partition(context, index, keys.get(index), nearCaches.get(index)));
    router = new ShardRouter(settings.redis(), transport, partitions, executor, clock);

    var inDoubt = new InDoubtRegistry(identity.id(), layout.partitionCount, clock);
    boolean singleServer = settings.redis().topology() == RedisTopology.SINGLE;
    storage =
        settings.scylla() instanceof ScyllaSettings scylla
            ? new ScyllaStorage(settings.namespace(), scylla, identity, partitions, inDoubt, clock)
            : new RedisStorage(
                partitions, singleServer ? null : transport.createQuorum(), inDoubt, clock);
    Partitioned<LockService> locks = partitions.map(storage::createLockService);
    var failedWrites = new FailedWriteReporter(locks, inDoubt, storage.getFailureLog());
    var recovery = new InDoubtRecovery(locks, inDoubt, storage.getFailureLog(), failedWrites);
    var services =
        locks.map(each -> createServices(each, nearCaches.get(each.partition().index), clock));
    stores = new SharedStore.Factory(services, inDoubt, recovery, failedWrites, executor);
    reclaimers =
        Lists.map(
            partitions.all(),
            partition ->
                new RowReclaimer(
                    partition.session, partition.leaseState, layout.partitionCount, clock));
    admin =
        new NamespaceAdmin(
            settings.namespace(),
            identity.id(),
            storage,
            locks,
            executor,
            () -> {
              reclaimers.forEach(RowReclaimer::reclaimAllRows);
              leaveMode = LeaveMode.ERASE;
            });
  }

  private PartitionServices createServices(
      LockService locks, NearCacheRegistry nearCaches, Clock clock) {
    Partition partition = locks.partition();
    var loadLocks =
        new LoadLockService(partition.session, partition.leaseState, partition.operations, clock);
    var fences = new FenceService(partition.session, partition.leaseState, loadLocks);
    return new PartitionServices(
        locks,
        nearCaches,
        storage.getRows(partition),
        fences,
        new RegistrationRenewer(fences),
        loadLocks);
  }

  /** Joins a namespace. It throws for invalid settings, but not for an outage. */
  public static SharedBackend join(
      SharedModeSettings settings, Clock clock, TaskExecutor executor) {
    var backend = new SharedBackend(settings, clock, executor);
    try {
      backend.startTasks();
      return backend;
    } catch (RuntimeException | Error e) {
      backend.close();
      throw e;
    }
  }

  private void startTasks() {
    // The driver and Netty permanently retain thread-locals and stack traces from their first use,
    // which on the caller's thread would retain the application's class loader.
    var connecting = CompletableFuture.runAsync(storage::connect, executor);
    var joining = CompletableFuture.runAsync(this::startRedisTasks, executor);
    var _ = CompletableFuture.allOf(connecting, joining).exceptionally(_ -> null).join();
    Throwables.joinOrRethrow(joining);
    Throwables.joinOrRethrow(connecting);
    rowTasks.addAll(storage.startTasks(executor));
    rowTasks.add(executor.startPeriodicTask("recovery", stores.recovery()));
    rowTasks.add(executor.startPeriodicTask("reclaimer", PeriodicTask.combine(reclaimers)));
    // So that the first calls can cache and store what they read and load.
    Tasks.runForEach(
        partitions.all(),
        executor,
        partition -> {
          try {
            partition.leaseState.awaitWritableEpoch();
          } catch (CacheUnavailableException _) {
            // The outage has been logged.
          }
        });
  }

  private void startRedisTasks() {
    router.join();
    List<PartitionServices> services = stores.partitions().all();
    redisTasks.add(
        executor.startPeriodicTask(
            "load-locks", PeriodicTask.combine(Lists.map(services, PartitionServices::loadLocks))));
    redisTasks.add(
        executor.startPeriodicTask(
            "registrations",
            PeriodicTask.combine(Lists.map(services, PartitionServices::registrations))));
  }

  /** Returns a position that each partition's epoch has reached. */
  public FillCondition.Fence getLastPosition() {
    return new Positions(
        partitions.map(partition -> Optional.ofNullable(partition.leaseState.getLastPosition())));
  }

  /** Reports a problem, and no lease or write access, if any partition does. */
  public Status.Shared getStatus() {
    List<LeaseState> states = Lists.map(partitions.all(), partition -> partition.leaseState);
    boolean rowsInRedis = settings.scylla() == null;
    Stream<@Nullable String> redisProblems =
        Stream.concat(
            states.stream().map(LeaseState::getRedisProblem),
            states.stream().filter(_ -> rowsInRedis).map(LeaseState::getUnavailableReason));
    return new Status.Shared(
        settings.namespace(),
        identity.id(),
        redisProblems.filter(Objects::nonNull).findFirst().orElse(null),
        storage.getScyllaProblem(),
        states.stream().allMatch(LeaseState::canLock),
        states.stream().allMatch(LeaseState::hasLease),
        stores.inDoubt().getTargetCount(),
        ackWaits.getTotalWait(),
        ackWaits.getWaitByInstance(),
        rowsInRedis ? EntryReport.Tier.REDIS : EntryReport.Tier.SCYLLA);
  }

  public NamespaceAdmin getAdmin() {
    return admin;
  }

  public Store openStore(StoreSpec spec) {
    return stores.openStore(spec);
  }

  @Override
  public void close() {
    rowTasks.forEach(PeriodicTask::stop);
    // While the epoch is known, so that a record with an abandoned lock is not stored.
    stores.failedWrites().publishPending();

    redisTasks.forEach(PeriodicTask::stop);

    router.leave(leaveMode);
    transport.close();
    redisTasks.forEach(PeriodicTask::close);
    storage.close();
    rowTasks.forEach(PeriodicTask::close);
  }

  private final class HeartbeatListener implements Membership.Listener {
    @Override
    public void onAbandonedLock(int partitionIndex, Target target) {
      stores.recovery().addAbandonedLock(partitionIndex, target);
    }

    @Override
    public void onReconnected() {
      rowTasks.forEach(PeriodicTask::wakeUp);
    }
  }
}
