package dev.picket.internal.cluster.rows;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.MergeableCall;
import dev.picket.internal.cluster.OperationRegistry;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.ScriptResult;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceBatch;
import dev.picket.internal.cluster.lock.PendingRows;
import dev.picket.internal.cluster.lock.RedisLock;
import dev.picket.internal.cluster.lock.RowWriter;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes rows to Redis with scripts that check the locks, so the rows need no tokens. */
public final class RedisRowWriter extends RowWriter {
  /** A script blocks the server, so it ends with the row that exceeds this size. */
  private static final long MAX_CALL_BYTES = 4L << 20;

  /** Below the socket timeout, so that a commit cannot take effect after its call has timed out. */
  private static final Duration MAX_COMMIT_DELAY = Duration.ofSeconds(1);

  /** The result of {@link #tryCommit}. Only a row with a fence in {@code fences} may be cached. */
  public record Commit(Fence revocation, FenceBatch fences) {}

  private final RedisSession session;
  private final LeaseState leaseState;
  private final OperationRegistry operations;
  private final Clock clock;

  public RedisRowWriter(
      RedisSession session, LeaseState leaseState, OperationRegistry operations, Clock clock) {
    this.session = session;
    this.leaseState = leaseState;
    this.operations = operations;
    this.clock = clock;
  }

  @Override
  protected <T> void applyMutations(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    applyMutationsAtUnlock(lock, items, toMutation);
    flushRows(lock);
  }

  @Override
  protected <T> void applyMutationsAtUnlock(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    long byteCount = 0;
    for (T item : items) {
      if (byteCount > MAX_CALL_BYTES) {
        flushRows(lock);
        byteCount = 0;
      }
      EntryStore.Mutation mutation = toMutation.apply(item);
      lock.storeAtUnlock(mutation, getTtlMillis(mutation));
      byteCount += RedisRowFormat.getSize(mutation);
    }
  }

  @Override
  public void flushRows(RedisLock lock) {
    PendingRows rows = lock.takePendingRows();
    if (!rows.isEmpty()) {
      // Only deletes run at maxmemory.
      Script script = rows.hasOnlyDeletes() ? Script.DELETE_ROWS : Script.WRITE_ROWS;
      var call = session.createCall(script, lock.getEpoch(), lock.operationId, lock.cache);
      rows.getTargets().forEach(target -> call.addArguments(target.getDigestPrefix()));
      rows.addTo(call).executeExpectingOk();
    }
  }

  @Override
  protected void clearRows(RedisLock lock) {
    session
        .createCall(Script.DELETE_ROWS, lock.getEpoch(), lock.operationId, lock.cache)
        .executeExpectingOk();
  }

  /**
   * Revokes and writes one batch of a cache's rows in one script, without locks.
   *
   * @param expectedFences for each mutation, the fence that its key must have, or null for any
   * @return null if nothing was changed, and the write has to take locks; see {@code
   *     commit_rows.lua}
   */
  public @Nullable Commit tryCommit(
      Epoch epoch,
      String cache,
      Transaction.Intent intent,
      List<EntryStore.Mutation> mutations,
      List<@Nullable Fence> expectedFences) {
    long byteCount = mutations.stream().mapToLong(RedisRowFormat::getSize).sum();
    if (byteCount > MAX_CALL_BYTES) {
      return null;
    }
    var call =
        new MergeableCall(session, Script.COMMIT_ROWS, epoch, 1, cache, intent, mutations.size());
    call.addKey(session.keys.getIdempotencyKey(session.instanceId, operations.createOperationId()));
    call.addArguments(
        TimeUnit.MICROSECONDS.toMillis(epoch.tokenClock.getMicros()) + MAX_COMMIT_DELAY.toMillis());
    for (int i = 0; i < mutations.size(); i++) {
      var target = new Target(cache, mutations.get(i).digest());
      call.addTarget(target);
      call.addArguments(
          expectedFences.get(i) instanceof Fence fence ? fence.getPositionIn(epoch) : "");
      call.addRow(target, mutations.get(i), getTtlMillis(mutations.get(i)));
    }
    if (mutations.size() == 1 && byteCount <= MAX_CALL_BYTES / Batches.MAX_SIZE) {
      call.allowMerging(new Target(cache, mutations.getFirst().digest()));
    }
    ScriptResult.Success result;
    try {
      result = call.execute();
    } catch (CacheUnavailableException e) {
      // A removal succeeds under a lock. A put fails there, and removes the older value.
      if (e.getCause() instanceof RedisException cause
          && cause.isOutOfMemory()
          && !call.mayHaveRunBefore()) {
        return null;
      }
      throw e;
    }
    // After a lost reply, the idempotency record may have been evicted.
    if (result.status() != ScriptResult.Status.OK && !call.mayHaveRunBefore()) {
      return null;
    }
    ReplyReader reply = call.requireOk(result);
    Fence revocation = epoch.advanceTo(reply.readLong());
    int generation = (int) reply.readLong();
    String fencedKeys = reply.readString();
    if (fencedKeys.isEmpty()) {
      // Declined in a merged call, which is a first attempt.
      return null;
    }
    // A former primary also commits.
    leaseState.checkEpochActive(epoch);
    List<FillCondition> conditions = new ArrayList<>(mutations.size());
    for (int i = 0; i < mutations.size(); i++) {
      conditions.add(fencedKeys.startsWith("1", i) ? revocation : FillCondition.Unfenced.BLOCKED);
    }
    return new Commit(revocation, new FenceBatch(conditions, generation));
  }

  private long getTtlMillis(EntryStore.Mutation mutation) {
    return RedisRowFormat.getTtlMillis(mutation, clock.currentTimeMillis());
  }
}
