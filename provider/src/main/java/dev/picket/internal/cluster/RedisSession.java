package dev.picket.internal.cluster;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.cluster.ScriptResult.Success;
import dev.picket.internal.redis.EncodedArgument;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Executes an instance's script calls for one partition, on the shard that serves it. */
public final class RedisSession {
  /** With 256 partitions, request numbers stay within the 53 bits of Lua's numbers. */
  private static final int REQUEST_NUMBER_BITS = 45;

  public final RedisKeys keys;
  public final String instanceId;
  public final RedisRows rows;
  final List<EncodedArgument> commonKeys;

  /** Each partition has its own range, so that a shared connection cannot confuse their replies. */
  final AtomicLong requestCount;

  /** Set by {@link ShardRouter}. It is null only while Redis is marked down. */
  volatile @Nullable Shard shard;

  private final LeaseState leaseState;
  private final AtomicBoolean outOfMemory = new AtomicBoolean();
  private final AtomicBoolean unsuccessfulCall = new AtomicBoolean();

  RedisSession(
      int partitionIndex,
      RedisKeys keys,
      RedisRows rows,
      String instanceId,
      LeaseState leaseState) {
    this.rows = rows;
    this.keys = keys;
    requestCount = new AtomicLong((long) partitionIndex << REQUEST_NUMBER_BITS);
    this.instanceId = instanceId;
    this.leaseState = leaseState;
    commonKeys = Lists.map(keys.commonKeys, EncodedArgument::of);
  }

  public ScriptCall createCall(Script script, @Nullable Epoch epoch, Object... arguments) {
    return new ScriptCall(this, script, epoch).addArguments(arguments);
  }

  Success execute(ScriptCall call) {
    Status status = null;
    try {
      Success result = executeWithRetry(call);
      status = result.status();
      return result;
    } finally {
      // A declined commit takes no lock, and joins no queue.
      boolean declined = status == Status.BUSY && call.script == Script.COMMIT_ROWS;
      if (status != Status.OK && status != Status.NOTHING_TO_LOCK && !declined) {
        unsuccessfulCall.set(true);
      }
    }
  }

  /** Retries once after {@code STALE} or a transient failure. Every script is idempotent. */
  private Success executeWithRetry(ScriptCall call) {
    for (int attempt = 1; ; attempt++) {
      leaseState.health.checkAvailable();
      try {
        switch (requireNonNull(shard).channel.submit(call)) {
          case Success result when result.status() != Status.STALE -> {
            return result;
          }
          case Success stale -> {
            if (attempt > 1) {
              leaseState.revokePermit(call.epoch);
              return stale;
            }
          }
          case ScriptResult.Rejected(var cause) when cause.isRedirection() -> {
            // The slot is moving, which ends its epoch. A caller that can wait gets the next one.
            leaseState.revokePermit(call.epoch);
            return new Success(Status.STALE, new ReplyReader(List.of()));
          }
          case ScriptResult.Rejected(var cause) -> {
            outOfMemory.compareAndSet(false, cause.isOutOfMemory());
            throw leaseState.health.wrapFailure(cause);
          }
          case null -> {} // Not sent, since Redis was marked down.
        }
      } catch (RedisException e) {
        call.mayHaveRun = true;
        leaseState.health.checkAvailable();
        if (attempt > 1 || !e.isTransient()) {
          throw leaseState.health.wrapFailure(e);
        }
      }
    }
  }

  /** Tells the other instances that {@code epoch} has new events. */
  public void signalEvents(Epoch epoch) {
    sendSignal(epoch, anchorKeys -> List.of(anchorKeys.eventSignals));
  }

  /**
   * Wakes the readers of this partition's streams, unless it is its shard's {@linkplain
   * Shard#findAnchor anchor}. A lost signal only delays them until their next heartbeat.
   *
   * @param toStreams returns the anchor's streams on which those readers block
   */
  void sendSignal(Epoch epoch, Function<RedisKeys, List<String>> toStreams) {
    if (shard instanceof Shard current
        && current.findAnchor() instanceof Partition anchor
        && !anchor.session.equals(this)) {
      var call = anchor.session.createCall(Script.SIGNAL, null, epoch.getId());
      toStreams.apply(anchor.session.keys).forEach(call::addKey);
      try {
        call.execute();
      } catch (CacheUnavailableException _) {
        // The caller's own partition may still be available.
      }
    }
  }

  /** Returns whether Redis has rejected a script for lack of memory since the last call. */
  boolean pollOutOfMemory() {
    return outOfMemory.getAndSet(false);
  }

  /** Returns whether a script has failed or found a lock since the last call. */
  boolean pollUnsuccessfulCall() {
    return unsuccessfulCall.getAndSet(false);
  }

  boolean isRedisUp() {
    return leaseState.health.isUp();
  }
}
