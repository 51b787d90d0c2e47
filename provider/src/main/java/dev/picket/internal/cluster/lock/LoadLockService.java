package dev.picket.internal.cluster.lock;

import static java.util.Objects.requireNonNullElse;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.OperationRegistry;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.LoadLock.AcquireResult;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Acquires load locks in Redis, and renews them while their loaders run. */
public final class LoadLockService implements PeriodicTask.Iteration {
  /** How long a load lock outlives its last renewal. */
  static final Duration TTL = Duration.ofSeconds(3);

  private static final Duration RENEWAL_PERIOD = Duration.ofSeconds(1);

  /** A reservation that no load has used within one to two of these periods is released. */
  private static final Duration RESERVATION_PERIOD = Duration.ofMillis(100);

  /** See {@code renew_load_locks.lua}. */
  private enum Action {
    RENEW,
    RELEASE
  }

  /** A key under one fence. */
  private record FencedTarget(Target target, Fence fence) {}

  /** The load lock of one key. After {@code expiresAt}, other loads may take it over. */
  private record Grant(FencedTarget key, long operationId, long expiresAt) {}

  private final RedisSession session;
  private final LeaseState leaseState;
  private final OperationRegistry operations;
  private final Clock clock;
  private final Set<Grant> activeGrants = ConcurrentHashMap.newKeySet();

  /** Load locks that came with their fences, before the rows were known to be missing. */
  private final ConcurrentMap<FencedTarget, Grant> reservations = new ConcurrentHashMap<>();

  private long nextRenewalAt = Clock.PAST;

  public LoadLockService(
      RedisSession session, LeaseState leaseState, OperationRegistry operations, Clock clock) {
    this.session = session;
    this.leaseState = leaseState;
    this.operations = operations;
    this.clock = clock;
  }

  long createOperationId() {
    return operations.createOperationId();
  }

  void addReservation(Target target, Fence fence, long operationId) {
    var key = new FencedTarget(target, fence);
    reservations.put(key, new Grant(key, operationId, clock.now() + RESERVATION_PERIOD.toNanos()));
  }

  /** Tries to lock one cache's {@code targets}, which were read under {@code fences}. */
  public LoadLock acquireLoadLock(List<Target> targets, List<Fence> fences, Duration timeout) {
    List<FencedTarget> keys = new ArrayList<>(targets.size());
    List<Integer> unreserved = new ArrayList<>();
    var loadLock = new RedisLoadLock(keys, targets.size(), timeout);
    for (int i = 0; i < targets.size(); i++) {
      keys.add(new FencedTarget(targets.get(i), fences.get(i)));
      // One that the periodic task has failed to release may have expired in Redis.
      if (reservations.remove(keys.get(i)) instanceof Grant reserved
          && clock.now() < reserved.expiresAt + RENEWAL_PERIOD.toNanos()) {
        loadLock.setResult(i, AcquireResult.GRANTED, reserved.operationId);
      } else {
        unreserved.add(i);
      }
    }
    try {
      for (List<Integer> batch : Batches.of(unreserved)) {
        if (leaseState.getReadableEpoch() instanceof Epoch epoch) {
          loadLock.acquireBatch(epoch, batch);
        }
      }
    } catch (CacheUnavailableException _) {
      // The remaining targets get the default result.
    }
    // A new epoch is about to issue new fences.
    if (leaseState.getReadableEpoch() == null && leaseState.isActivationPending()) {
      loadLock.defaultResult = AcquireResult.SUPERSEDED;
    }
    return loadLock;
  }

  @Override
  public Duration run() {
    long now = clock.now();
    List<Grant> unused =
        Lists.filter(
            List.copyOf(reservations.values()),
            grant -> now >= grant.expiresAt && reservations.remove(grant.key, grant));
    updateGrants(unused, Action.RELEASE, Duration.ZERO);
    if (now >= nextRenewalAt) {
      nextRenewalAt = now + RENEWAL_PERIOD.toNanos();
      updateGrants(List.copyOf(activeGrants), Action.RENEW, TTL);
    }
    return RESERVATION_PERIOD;
  }

  private void updateGrants(List<Grant> grants, Action action, Duration ttl) {
    Epoch epoch = leaseState.getCurrentEpoch();
    try {
      for (List<Grant> batch :
          Batches.of(Lists.filter(grants, grant -> grant.key.fence.epoch().equals(epoch)))) {
        var call = session.createCall(Script.RENEW_LOAD_LOCKS, epoch, action);
        for (Grant grant : batch) {
          // A loader that timed out keeps its fence, so it still fills the key if no other load
          // has.
          boolean timedOut = action == Action.RENEW && clock.now() > grant.expiresAt;
          call.addLoadLockKeys(grant.key.target);
          call.addArguments(grant.operationId, timedOut ? 0 : ttl.toMillis());
        }
        call.executeExpectingOk();
      }
    } catch (CacheUnavailableException _) {
      // The load locks expire after TTL.
    }
  }

  private final class RedisLoadLock implements LoadLock {
    AcquireResult defaultResult = AcquireResult.UNAVAILABLE;
    private final List<FencedTarget> keys;
    private final @Nullable AcquireResult[] results;
    private final List<Grant> grants = new ArrayList<>();
    private final long expiresAt;

    RedisLoadLock(List<FencedTarget> keys, int keyCount, Duration timeout) {
      this.keys = keys;
      results = new AcquireResult[keyCount];
      expiresAt = Clock.addSaturated(clock.now(), TimeUnit.NANOSECONDS.convert(timeout));
    }

    void acquireBatch(Epoch epoch, List<Integer> indexes) {
      long operationId = createOperationId();
      var call = session.createCall(Script.ACQUIRE_LOAD_LOCKS, epoch, operationId, TTL.toMillis());
      call.addArguments(keys.getFirst().target.cache());
      for (FencedTarget key : Lists.map(indexes, keys::get)) {
        call.addLoadLockKeys(key.target).addArguments(key.fence.getPositionIn(epoch));
      }
      ReplyReader reply = call.executeExpectingOk();
      indexes.forEach(i -> setResult(i, AcquireResult.valueOf(reply.readString()), operationId));
    }

    void setResult(int index, AcquireResult result, long operationId) {
      results[index] = result;
      if (result == AcquireResult.GRANTED) {
        grants.add(new Grant(keys.get(index), operationId, expiresAt));
        activeGrants.add(grants.getLast());
      }
    }

    @Override
    public AcquireResult getResult(int index) {
      return requireNonNullElse(results[index], defaultResult);
    }

    @Override
    public void releaseAfter(Duration ttl) {
      updateGrants(Lists.filter(grants, activeGrants::remove), Action.RELEASE, ttl);
    }

    @Override
    public void markConsumed() {
      grants.forEach(activeGrants::remove);
    }

    @Override
    public void close() {
      releaseAfter(Duration.ZERO);
    }
  }
}
