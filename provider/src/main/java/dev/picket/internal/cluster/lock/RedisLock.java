package dev.picket.internal.cluster.lock;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.NearCaches;
import dev.picket.internal.cluster.OperationRegistry;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.RedisRows;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.RevocationSender;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.ScriptCall;
import dev.picket.internal.cluster.ScriptResult;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.LockCall.PreviousFences;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.util.LockNesting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One operation's locks in Redis: on a batch of one cache's keys, or on a whole cache. */
public final class RedisLock implements AutoCloseable {
  /** How long an operation may wait for its locks and hold them. */
  private static final Duration OPERATION_TIMEOUT = Duration.ofSeconds(60);

  private static final long MAX_TOKEN_SKEW_MICROS = 100_000;

  // Codes that lock_keys.lua returns in place of a key's previous fence.
  static final long NOT_LOCKED = -2;
  private static final long TAKEN_OVER = -3;

  /** See {@code lock_keys.lua}. */
  public enum Mode {
    DECIDE,
    OVERWRITE,
    FILL,
    REPLACE,
    TRY,
    REPAIR,
    RECOVER
  }

  /** Only an {@code OUTERMOST} operation waits for those that queued before it. */
  public enum Priority {
    OUTERMOST,
    NESTED,
    OVERDUE
  }

  /**
   * What to lock.
   *
   * @param fences in a fill, the fence of each target
   * @param readsRow whether to read the row of the target at an index too, if Redis has it
   */
  public record Request(
      List<Target> targets,
      Mode mode,
      List<Fence> fences,
      IntPredicate readsRow,
      LockNesting nesting) {
    public static Request of(List<Target> targets, Mode mode) {
      return of(targets, mode, LockNesting.OUTERMOST);
    }

    public static Request of(List<Target> targets, Mode mode, LockNesting nesting) {
      return new Request(targets, mode, List.of(), _ -> false, nesting);
    }

    String getCache() {
      return targets.getFirst().cache();
    }

    boolean isWholeCache() {
      return targets.getFirst().digest() == null;
    }
  }

  /** See {@code unlock.lua}. */
  private enum UnlockMode {
    CONFIRM,
    CONFIRM_REVOCATION,
    ABANDON
  }

  private final RedisSession session;
  private final LeaseState leaseState;
  private final OperationRegistry operations;
  private final NearCaches nearCaches;
  private final RevocationSender sender;
  private final Request request;
  public final long operationId;
  public final String cache;
  private final Script keysScript;

  /** Non-null while the locks are held. */
  private @Nullable Epoch epoch;

  private boolean attempted;
  private final List<Long> previousPositions = new ArrayList<>();

  /** The revoked targets that have other sharers. */
  private final Map<Target, Set<Long>> sharersByTarget = new HashMap<>();

  /** The rows that came with the locks; an empty value is a missing row. */
  private final Map<Target, Optional<EntryStore.StoredRow>> lockedRows = new HashMap<>();

  private PendingRows pendingRows = new PendingRows();
  private long token;
  private long revokedAt;
  private boolean sharersRevoked;
  private boolean underLease;
  private boolean tokenFollowsClock;
  private boolean hasListeners;
  private long lastEventNumber;

  RedisLock(Partition partition, Script keysScript, Request request) {
    this.keysScript = keysScript;
    session = partition.session;
    leaseState = partition.leaseState;
    operations = partition.operations;
    nearCaches = partition.nearCaches;
    sender = partition.sender;
    this.request = request;
    cache = request.getCache();
    operationId = operations.beginOperation(OPERATION_TIMEOUT);
  }

  /** Makes one attempt. Unless the status is {@code OK}, the reply is left for the caller. */
  ScriptResult.Success tryAcquire(Epoch current, Priority priority) {

    // A row in the row cache is valid only with its fence.
    boolean skipFences =
        request.fences.isEmpty()
            && leaseState.hasLease()
            && !(session.rows.role() == RedisRows.Role.ROW_CACHE
                && IntStream.range(0, request.targets.size()).anyMatch(request.readsRow));
    var previousFences = skipFences ? PreviousFences.SKIP_FENCES : PreviousFences.READ_FENCES;
    var call =
        new LockCall(session, keysScript, current, previousFences, request, operationId, priority);
    if (!attempted) {
      call.allowMergingIfOverwrite();
    }
    attempted = true;
    ScriptResult.Success result = call.execute();
    if (result.status() == ScriptResult.Status.OK) {
      ReplyReader reply = result.reply();
      epoch = current;
      underLease = leaseState.hasLease();
      token = reply.readLong();
      tokenFollowsClock = Math.abs(token - current.tokenClock.getMicros()) < MAX_TOKEN_SKEW_MICROS;
      revokedAt = reply.readLong();
      hasListeners = reply.readBoolean();
      lastEventNumber = reply.readLong();
      for (Target target : request.targets) {
        ReplyReader keyReply = reply.readArray();
        previousPositions.add(keyReply.readLong());
        addSharers(target, keyReply.readString());
        if (keyReply.hasNext() && keyReply.readNullableBytes() instanceof byte[] row) {
          lockedRows.put(target, Optional.ofNullable(RedisRowFormat.parseRow(row)));
        }
      }
      if (revokedAt > 0) {
        revokeLocally(getLockedTargets());
      }
    }
    return result;
  }

  private void addSharers(Target target, String memberIds) {
    Set<Long> sharers = RevocationSender.parseOtherSharers(getEpoch(), memberIds);
    if (!sharers.isEmpty()) {
      sharersByTarget.put(target, sharers);
    }
  }

  /** Whether this lock has revoked {@code target} while another instance may have cached it. */
  public boolean hasOtherSharers(Target target) {
    return sharersByTarget.containsKey(target);
  }

  /** Whether the rows that this lock writes come from a loader. */
  boolean isFill() {
    return !request.fences.isEmpty();
  }

  /** Returns the requested rows that Redis had when they were locked. */
  public Map<Target, Optional<EntryStore.StoredRow>> getLockedRows() {
    return lockedRows;
  }

  /** Has {@link #confirmAndUnlock} store the row of a revoked target in Redis. */
  public void storeAtUnlock(EntryStore.Mutation mutation, long ttlMillis) {
    pendingRows.add(new Target(cache, mutation.digest()), mutation, ttlMillis);
  }

  /** Returns the rows of {@link #storeAtUnlock}, which the caller then stores instead. */
  public PendingRows takePendingRows() {
    PendingRows rows = pendingRows;
    pendingRows = new PendingRows();
    return rows;
  }

  /** A writer sends no revocation to its own instance. */
  private void revokeLocally(List<Target> targets) {
    Fence revocation = getEpoch().advanceTo(revokedAt);
    targets.forEach(target -> nearCaches.revoke(target, revocation));
  }

  public Epoch getEpoch() {
    return requireNonNull(epoch, "The lock is not held");
  }

  /** Returns the timestamp of this operation's row writes. */
  public long getToken() {
    return token;
  }

  /** Whether any target has been locked, and not yet unlocked. */
  public boolean isHeld() {
    return epoch != null;
  }

  /** Whether the request's target at {@code index} is locked. */
  public boolean isLocked(int index) {
    return epoch != null && previousPositions.get(index) != NOT_LOCKED;
  }

  public List<Target> getLockedTargets() {
    return selectTargets(this::isLocked);
  }

  /** Returns the targets whose abandoned lock this one has replaced. */
  public List<Target> getTakenOverTargets() {
    return selectTargets(index -> previousPositions.get(index) == TAKEN_OVER);
  }

  private List<Target> selectTargets(IntPredicate predicate) {
    List<Target> selected = new ArrayList<>(previousPositions.size());
    for (int i = 0; i < previousPositions.size(); i++) {
      if (predicate.test(i)) {
        selected.add(request.targets.get(i));
      }
    }
    return selected;
  }

  /**
   * Whether the instance had a lease after locking and before applying its own revocation. An entry
   * in a generation that the lease covers has then been revoked by every earlier write.
   */
  public boolean isUnderLease() {
    return underLease;
  }

  /** Whether {@code token} differs from the clock, and may not exceed one that Redis has lost. */
  boolean mayRepeatToken() {
    return !tokenFollowsClock;
  }

  /** Returns the fence that the target at {@code index} had when it was locked, if known. */
  public @Nullable Fence getPreviousFence(int index) {
    long position = previousPositions.get(index);
    return position < 0 ? null : new Fence(getEpoch(), position);
  }

  /** Returns the position of this operation's revocation, or 0 if it has made none. */
  public long getRevokedAt() {
    return revokedAt;
  }

  /** Whether another instance has a listener on the cache. */
  public boolean hasListeners() {
    return hasListeners;
  }

  /** Returns the number of the last event that was published before the lock. */
  public long getLastEventNumber() {
    return lastEventNumber;
  }

  /** Revokes {@code targets}, unless the lock's mode has, and waits as {@link #awaitAcks} does. */
  public void revokeAndAwaitAcks(List<Target> targets) {
    if (revokedAt == 0) {
      var call = session.createCall(Script.REVOKE, getEpoch(), operationId, cache);
      ReplyReader reply = call.addTargets(targets).executeExpectingOk();
      revokedAt = reply.readLong();
      targets.forEach(target -> addSharers(target, reply.readString()));
      revokeLocally(targets);
    }
    awaitAcks();
  }

  /** Returns once no other instance can serve an entry that this lock has revoked. */
  void awaitAcks() {
    if (revokedAt > 0 && !sharersRevoked) {
      sender.revokeSharers(new Fence(getEpoch(), revokedAt), sharersByTarget);
      sharersRevoked = true;
    }
    // A former primary's token could exceed those of the epoch that replaced it.
    leaseState.checkEpochActive(getEpoch());
  }

  /**
   * Unlocks, stores the pending rows, and publishes {@code events}. Throws unless the locks were
   * held throughout, in the one active epoch.
   *
   * @param isCached whether the caller will cache the row of the request's target at an index
   * @return a condition for each target of the request; only a row with a fence may be cached
   */
  public FenceBatch confirmAndUnlock(List<byte[]> events, IntPredicate isCached) {
    Epoch lockedEpoch = getEpoch();
    UnlockMode mode = sharersRevoked ? UnlockMode.CONFIRM_REVOCATION : UnlockMode.CONFIRM;
    ReplyReader reply =
        createUnlockCall(mode, isCached, takePendingRows())
            .addArguments(events.toArray())
            .executeExpectingOk();
    int generation = reply.hasNext() ? (int) reply.readLong() : FenceBatch.UNREGISTERED;
    List<FillCondition> conditions = new ArrayList<>(previousPositions.size());
    for (int i = 0; i < previousPositions.size(); i++) {
      long position = isLocked(i) && reply.hasNext() ? reply.readLong() : -1;
      conditions.add(
          position < 0 ? FillCondition.Unfenced.BLOCKED : new Fence(lockedEpoch, position));
    }
    epoch = null;
    if (!events.isEmpty()) {
      session.signalEvents(lockedEpoch);
    }
    // A former primary also confirms locks.
    leaseState.checkEpochActive(lockedEpoch);
    return new FenceBatch(conditions, generation);
  }

  public void confirmAndUnlock() {
    confirmAndUnlock(List.of(), _ -> false);
  }

  private ScriptCall createUnlockCall(UnlockMode mode, IntPredicate isCached, PendingRows rows) {
    var cachedKeys = new StringBuilder();
    var rowFlags = new StringBuilder();
    for (int i = 0; i < previousPositions.size(); i++) {
      if (isLocked(i)) {
        cachedKeys.append(isCached.test(i) ? '1' : '0');
        rowFlags.append(rows.getTargets().contains(request.targets.get(i)) ? '1' : '0');
      }
    }
    RedisRows redisRows = session.rows;
    // The row cache has its own bound, and must not fail a write that is already in Scylla.
    Script script =
        redisRows.role() == RedisRows.Role.AUTHORITATIVE && !rows.hasOnlyDeletes()
            ? Script.UNLOCK_DENYING_OOM
            : Script.UNLOCK;
    var call = session.createCall(script, getEpoch(), operationId, mode, cache, cachedKeys);
    call.addArguments(redisRows.role(), rowFlags, redisRows.maxCachedBytes());
    call.addKey(session.keys.getIdempotencyKey(session.instanceId, operationId));
    return rows.addTo(call.addKey(session.keys.events).addTargets(getLockedTargets()));
  }

  /** Abandons the locks unless they were confirmed. Revoked keys then await repair. */
  @Override
  public void close() {
    try {
      if (epoch != null) {
        createUnlockCall(UnlockMode.ABANDON, _ -> false, new PendingRows()).execute();
      }
    } catch (CacheUnavailableException _) {
      // The next heartbeat's maintenance abandons them, since the operation ends.
    } finally {
      epoch = null;
      operations.endOperation(operationId);
    }
  }
}
