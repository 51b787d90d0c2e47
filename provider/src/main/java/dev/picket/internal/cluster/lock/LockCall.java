package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.MergeableCall;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.ScriptCall;
import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.cluster.ScriptResult.Success;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.RedisLock.Mode;
import dev.picket.internal.cluster.lock.RedisLock.Priority;
import dev.picket.internal.cluster.lock.RedisLock.Request;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.LockNesting;
import java.util.ArrayList;
import java.util.List;

/**
 * A call of {@code lock_keys.lua} or {@code lock_cache.lua}. Concurrent overwrites of single keys
 * of one cache are merged into one call. They then share a token and a revocation, but each keeps
 * its owner, and is retried and unlocked separately.
 */
public final class LockCall extends MergeableCall {
  /** The mode of a merged call. */
  public static final String BATCH_MODE = "BATCHED_OVERWRITE";

  /** Whether the reply has the keys' previous fences, which a lease makes unnecessary. */
  enum PreviousFences {
    READ_FENCES,
    SKIP_FENCES
  }

  private final Script keysScript;
  private final Epoch lockEpoch;
  private final PreviousFences previousFences;
  private final Request request;
  private final long operationId;
  private final long nowMicros;

  LockCall(
      RedisSession session,
      Script keysScript,
      Epoch epoch,
      PreviousFences previousFences,
      Request request,
      long operationId,
      Priority priority) {
    super(session, selectScript(request, keysScript), epoch, 1, request.getCache(), previousFences);
    this.keysScript = keysScript;
    this.previousFences = previousFences;
    this.request = request;
    this.operationId = operationId;
    lockEpoch = epoch;
    nowMicros = epoch.tokenClock.getMicros();
    addArguments(operationId, request.mode(), priority, nowMicros);
    addTargetsAndRows(this, List.of(request));
    request.fences().forEach(fence -> addArguments(fence.getPositionIn(epoch)));
  }

  private void addTargetsAndRows(ScriptCall call, List<Request> requests) {
    var rowFlags = new StringBuilder();
    List<Target> rowTargets = new ArrayList<>(0);
    for (Request lockRequest : requests) {
      for (int i = 0; i < lockRequest.targets().size(); i++) {
        boolean readsRow = lockRequest.readsRow().test(i);
        rowFlags.append(readsRow ? '1' : '0');
        if (readsRow) {
          rowTargets.add(lockRequest.targets().get(i));
        }
      }
    }
    call.addArguments(session.rows.role(), rowFlags);
    requests.forEach(lockRequest -> call.addTargets(lockRequest.targets()));
    rowTargets.forEach(target -> call.addKey(session.keys.getRowKey(target)));
  }

  private static Script selectScript(Request request, Script keysScript) {
    if (request.isWholeCache()) {
      return Script.LOCK_CACHE;
    }
    boolean repair = request.mode() == Mode.REPAIR || request.mode() == Mode.RECOVER;
    return repair ? Script.LOCK_KEYS_ALLOWING_OOM : keysScript;
  }

  /** For a lock's first attempt only, since a merged call does not report why a key is busy. */
  void allowMergingIfOverwrite() {
    if (request.mode() == Mode.OVERWRITE
        && request.nesting() == LockNesting.OUTERMOST
        && request.targets().size() == 1
        && !request.isWholeCache()) {
      allowMerging(request.targets().getFirst());
    }
  }

  @Override
  protected ScriptCall merge(List<MergeableCall> calls) {
    List<LockCall> locks = Lists.map(calls, LockCall.class::cast);
    var call = session.createCall(keysScript, lockEpoch, request.getCache(), previousFences);
    call.addArguments("", BATCH_MODE, Priority.OUTERMOST, nowMicros);
    addTargetsAndRows(call, Lists.map(locks, lock -> lock.request));
    locks.forEach(lock -> call.addArguments(lock.operationId));
    return call;
  }

  /** A call whose key was not locked gets {@code BUSY}, whatever the reason. */
  @Override
  protected Success toOwnResult(Status status, List<Object> elements) {
    boolean busy =
        status == Status.OK
            ? new ReplyReader(elements.getLast()).readLong() == RedisLock.NOT_LOCKED
            : status != Status.STALE;
    return busy ? super.toOwnResult(Status.BUSY, List.of()) : super.toOwnResult(status, elements);
  }
}
