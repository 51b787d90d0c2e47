package dev.picket.internal.util;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One execution for a key, whose result concurrent callers share. Its owner adds it to a registry,
 * in which the others find it, and must call {@link #finish}.
 */
public class SingleFlight<T> {
  private static final AtomicLong SEQUENCE = new AtomicLong();

  private final CompletableFuture<@Nullable T> result = new CompletableFuture<>();
  private final Map<?, ?> registry;
  private final Object key;
  private final long sequenceNumber;

  protected SingleFlight(Map<?, ?> registry, Object key, long sequenceNumber) {
    this.registry = registry;
    this.key = key;
    this.sequenceNumber = sequenceNumber;
  }

  /** Returns a positive number that orders the start of a call or an execution among all others. */
  public static long nextSequenceNumber() {
    return SEQUENCE.incrementAndGet();
  }

  /** Whether the result reflects every write that completed before the call with this number. */
  public final boolean startedAfter(long callSequenceNumber) {
    return sequenceNumber > callSequenceNumber;
  }

  /** Returns the result, or null if there is none yet. */
  public final @Nullable T getResultNow() {
    return result.getNow(null);
  }

  /** Returns the result, or null if there is none by {@code deadline}. */
  public final @Nullable T awaitResult(Deadline deadline) {
    deadline.await(result);
    return getResultNow();
  }

  /** Leaves the registry, then wakes the waiting callers. Only the first call has an effect. */
  public final void finish(@Nullable T value) {
    registry.remove(key, this);
    result.complete(value);
  }
}
