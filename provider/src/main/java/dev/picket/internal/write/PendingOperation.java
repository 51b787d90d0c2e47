package dev.picket.internal.write;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyState;
import dev.picket.internal.store.Write;
import java.util.List;
import java.util.concurrent.Executor;
import javax.cache.CacheException;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** An operation on one key, with its state in the {@link WritePipeline}. */
public final class PendingOperation extends KeyState {
  final Operation<?> operation;

  /** {@code current}, or null if it had expired at the time of the decision. */
  @Nullable MemoryEntry live;

  /** Null until the operation has decided. It stays null if the key is {@code superseded}. */
  @Nullable Decision<?> decision;

  /** Runs the decision in another thread than the transaction's, if not null. */
  @Nullable Executor decisionExecutor;

  /** Why a fill, or an operation of {@link WritePipeline#executeEach}, has failed. */
  @Nullable CacheException failure;

  /** With a {@code fence}, the operation runs only if that fence is still valid. */
  public PendingOperation(Key key, FillCondition.@Nullable Fence fence, Operation<?> operation) {
    super(key, fence);
    this.operation = operation;
  }

  /** Returns the result of an operation that has run, or throws its {@code failure}. */
  public @Nullable Object getResult() {
    if (failure != null) {
      throw failure;
    }
    return requireNonNull(decision).result();
  }

  public @Nullable CacheException getFailure() {
    return failure;
  }

  Change getChange() {
    return decision == null ? Change.Keep.UNTOUCHED : decision.change();
  }

  /** Adds the events of {@code write}, which has been applied. */
  void addEvents(List<ChangeEvent> events) {
    if (write == null) {
      return;
    }
    if (current != null && live == null) {
      events.add(new ChangeEvent(EventType.EXPIRED, key, null, current.getStoredValue()));
    }
    Object oldValue = live == null ? null : live.getStoredValue();
    if (write instanceof Write.Put put) {
      EventType type = oldValue == null ? EventType.CREATED : EventType.UPDATED;
      events.add(new ChangeEvent(type, key, put.value().storedValue(), oldValue));
    } else if (oldValue != null) {
      events.add(new ChangeEvent(EventType.REMOVED, key, null, oldValue));
    }
  }

  /** Discards what an attempt that changed nothing has read and decided. */
  void reset() {
    current = null;
    undecodable = null;
    outdated = false;
    live = null;
    decision = null;
    write = null;
  }
}
