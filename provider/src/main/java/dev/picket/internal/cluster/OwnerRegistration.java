package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.Batches;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operation's entries in lists of owners in Redis: a fill block, or a cache's listeners. */
final class OwnerRegistration implements AutoCloseable {
  /** See {@code update_owners.lua}. */
  private enum Action {
    ADD,
    RESTORE,
    REMOVE
  }

  final long operationId;
  private final RedisSession session;
  private final OperationRegistry operations;
  private final List<String> fields;
  private @Nullable Epoch epoch;
  private boolean closed;

  OwnerRegistration(
      RedisSession session, OperationRegistry operations, List<String> fields, Duration timeout) {
    this.session = session;
    this.operations = operations;
    this.fields = fields;
    operationId = operations.beginOperation(timeout);
  }

  /** Adds the entries, and advances the epoch's {@code lastEventId} to that moment. */
  synchronized void register(Epoch currentEpoch) {
    updateOwners(Action.ADD, currentEpoch);
  }

  /** Adds the entries again, after the state has lost them. */
  synchronized void restore(Epoch currentEpoch) {
    if (epoch != null && !closed) {
      updateOwners(Action.RESTORE, currentEpoch);
    }
  }

  private void updateOwners(Action action, Epoch currentEpoch) {
    epoch = currentEpoch;
    for (List<String> batch : Batches.of(fields)) {
      var call = session.createCall(Script.UPDATE_OWNERS, currentEpoch, operationId, action);
      ReplyReader reply = call.addArguments(batch.toArray()).executeExpectingOk();
      currentEpoch.advanceLastEventId(new StreamEntry.Id(reply.readLong(), reply.readLong()));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (epoch != null) {
        updateOwners(Action.REMOVE, epoch);
      }
    } catch (CacheUnavailableException _) {
      // The epoch has ended, or the next heartbeat's maintenance removes the entries.
    } finally {
      operations.endOperation(operationId);
    }
  }
}
