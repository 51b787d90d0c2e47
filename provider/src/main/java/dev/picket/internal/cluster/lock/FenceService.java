package dev.picket.internal.cluster.lock;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.MergeableCall;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.FillCondition.Unfenced;
import dev.picket.internal.store.KeyHistory;
import dev.picket.internal.store.ReadResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the coordination state of keys in Redis. */
public record FenceService(RedisSession session, LeaseState leaseState, LoadLockService loadLocks) {
  /** The meanings of the codes -1, -2 and -3 of {@code get_fences.lua}. */
  private static final List<Unfenced> UNFENCED_BY_CODE =
      List.of(Unfenced.CHANGING, Unfenced.BLOCKED, Unfenced.IN_DOUBT);

  /** The operations in progress on a key. An owner is an instance ID, or an empty string. */
  public record KeyActivity(
      String lockOwner,
      boolean inDoubt,
      boolean fillBlocked,
      String loadLockOwner,
      List<String> sharers) {}

  /**
   * Gets or creates the fences of one batch of a cache's keys, and registers this instance as their
   * sharer. Returns null in an outage.
   *
   * @param lapsedCount the number of targets that are cached under a generation that has ended
   * @param readsRow whether to read the row of the target at an index too, if Redis has it
   */
  public @Nullable FenceBatch getFences(
      List<Target> targets, int lapsedCount, ReadResult.ReadMode mode, IntPredicate readsRow) {
    Epoch epoch = leaseState.getReadableEpoch();
    if (epoch == null) {
      return leaseState.isActivationPending()
          ? FenceBatch.ofUnfenced(targets.size(), Unfenced.CHANGING)
          : null;
    }
    boolean loads = mode == ReadResult.ReadMode.LOAD;
    long operationId = loads ? loadLocks.createOperationId() : 0;
    var call =
        new MergeableCall(
            session,
            Script.GET_FENCES,
            epoch,
            3,
            targets.getFirst().cache(),
            lapsedCount,
            LoadLockService.TTL.toMillis(),
            session.rows.role());
    for (int i = 0; i < targets.size(); i++) {
      Target target = targets.get(i);
      boolean withRow = readsRow.test(i);
      call.addTarget(target).addArguments(operationId, withRow ? 1 : 0);
      if (loads) {
        call.addKey(session.keys.getLoadLockKey(target));
      }
      if (withRow) {
        call.addKey(session.keys.getRowKey(target));
      }
    }
    if (targets.size() == 1) {
      call.allowMerging(targets.getFirst());
    }
    try {
      ReplyReader reply = call.executeExpectingOk();
      int generation = (int) reply.readLong();
      List<FillCondition> conditions = new ArrayList<>(targets.size());
      Map<Target, Optional<EntryStore.StoredRow>> rows = HashMap.newHashMap(targets.size());
      for (Target target : targets) {
        long code = reply.readLong();
        conditions.add(code >= 0 ? epoch.advanceTo(code) : UNFENCED_BY_CODE.get((int) (-code - 1)));
        if (reply.readBoolean()) {
          loadLocks.addReservation(target, new Fence(epoch, code), operationId);
        }
        if (reply.readNullableBytes() instanceof byte[] row) {
          rows.put(target, Optional.ofNullable(RedisRowFormat.parseRow(row)));
        }
      }
      return new FenceBatch(conditions, generation, rows);
    } catch (CacheUnavailableException _) {
      return null;
    }
  }

  /**
   * Moves this instance's registrations for one batch of a cache's keys to the current generation.
   *
   * @return that generation, or {@code UNREGISTERED} if {@code registeredIn} has ended or Redis
   *     failed
   */
  public int renewRegistrations(Epoch epoch, List<Target> targets, int registeredIn) {
    var call =
        session.createCall(Script.RENEW_SHARER, epoch, targets.getFirst().cache(), registeredIn);
    targets.forEach(target -> call.addArguments(target.getDigestPrefix()));
    try {
      return epoch.equals(leaseState.getReadableEpoch())
          ? (int) call.executeExpectingOk().readLong()
          : FenceBatch.UNREGISTERED;
    } catch (CacheUnavailableException _) {
      return FenceBatch.UNREGISTERED;
    }
  }

  /** Returns what is known of the changes of {@code target} after the position {@code since}. */
  public KeyHistory getHistory(Target target, Fence since) {
    var call = session.createCall(Script.IS_UNCHANGED, since.epoch(), target.cache());
    call.addArguments(target.getDigestPrefix(), since.position());
    try {
      return since.epoch().equals(leaseState.getReadableEpoch())
          ? KeyHistory.valueOf(call.executeExpectingOk().readString())
          : KeyHistory.UNKNOWN;
    } catch (CacheUnavailableException _) {
      return KeyHistory.UNKNOWN;
    }
  }

  public KeyActivity inspectKey(Target target) {
    var call = session.createCall(Script.INSPECT, leaseState.awaitWritableEpoch(), target.cache());
    call.addLoadLockKeys(target).addArguments(target.getDigestPrefix());
    ReplyReader reply = call.executeExpectingOk();
    return new KeyActivity(
        reply.readString(),
        reply.readBoolean(),
        reply.readBoolean(),
        reply.readString(),
        reply.readRemainingStrings());
  }
}
