package dev.picket.spi;

import dev.picket.EntryOptions;
import dev.picket.Mark;
import dev.picket.internal.jcache.MethodCacheImpl;
import dev.picket.internal.jcache.MethodResults;
import dev.picket.internal.store.Key;
import dev.picket.internal.util.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates loads whose asynchronous method must start on the caller's thread. A virtual thread
 * runs the blocking load, and so holds the load lock until the result is complete. The caller
 * blocks only until the load either completes or requests the method's result.
 */
final class AsyncLoadCoordinator {
  /** The interval at which a blocked caller checks {@link #inFlightLoads} for a load to share. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(2);

  /** A load that later callers share until {@code deadline}, after which it counts as hung. */
  private record InFlightLoad(
      CompletableFuture<@Nullable Object> result,
      CompletableFuture<?> methodResult,
      EntryOptions options,
      Mark startMark,
      Deadline deadline) {}

  private final MethodCacheImpl methodCache;
  private final ConcurrentMap<Key, InFlightLoad> inFlightLoads = new ConcurrentHashMap<>();

  AsyncLoadCoordinator(MethodCacheImpl methodCache) {
    this.methodCache = methodCache;
  }

  CompletableFuture<@Nullable Object> load(
      Key key,
      Supplier<? extends CompletionStage<? extends @Nullable Object>> method,
      EntryOptions options,
      BooleanSupplier isStorable) {
    if (findInFlightLoad(key) instanceof InFlightLoad inFlight) {
      return inFlight.result.copy();
    }
    var handoff = new Handoff();
    CompletableFuture<@Nullable Object> load =
        methodCache.<@Nullable Object>submit(() ->
            methodCache.load(
                key.getUserKey(),
                handoff::requestResult,
                options,
                () -> handoff.storable,
                () -> handoff.isRefresh = true));
    var loadOrRequest = CompletableFuture.anyOf(load, handoff.request);
    while (!Deadline.after(POLL_INTERVAL).await(loadOrRequest)) {
      if (findInFlightLoad(key) instanceof InFlightLoad inFlight) {
        // load may still request a result, which is not stored: its fence does not cover inFlight.
        handoff.response.complete(inFlight.result);
        return inFlight.result.copy();
      }
    }
    if (load.isDone()) {
      return load;
    }
    Mark startMark = methodCache.cache().mark();
    CompletableFuture<? extends @Nullable Object> result;
    try {
      result = method.get().toCompletableFuture();
    } catch (Throwable e) {
      result = CompletableFuture.failedFuture(e);
    }
    handoff.storable = isStorable.getAsBoolean();
    // A refresh may keep the old entry or its tags, which startMark and options do not cover.
    if (handoff.storable && !handoff.isRefresh) {
      var inFlight =
          new InFlightLoad(load, result, options, startMark, Deadline.after(Deadline.CALL_TIMEOUT));
      inFlightLoads.put(key, inFlight);
      var _ = load.whenComplete((_, _) -> inFlightLoads.remove(key, inFlight));
    }
    handoff.response.complete(result);
    if (result.isDone()) {
      // As without a cache, a method that returns a completed future gives a completed future.
      Deadline.after(Deadline.CALL_TIMEOUT).await(load);
    }
    // A copy, so that one caller's cancellation does not propagate to the others.
    return load.copy();
  }

  private @Nullable InFlightLoad findInFlightLoad(Key key) {
    return inFlightLoads.get(key) instanceof InFlightLoad inFlight
            && !inFlight.result.isDone()
            // The result's own TTL runs while it is being stored.
            && !(inFlight.methodResult.isDone() && inFlight.options.hardTtl().isPresent())
            && !inFlight.deadline.isExpired()
            && methodCache.isUnchangedSince(key.getUserKey(), inFlight.options, inFlight.startMark)
        ? inFlight
        : null;
  }

  /** Passes the load's request to the caller's thread, and the method's future back. */
  private static final class Handoff {
    final CompletableFuture<Boolean> request = new CompletableFuture<>();
    final CompletableFuture<CompletionStage<? extends @Nullable Object>> response =
        new CompletableFuture<>();
    volatile boolean storable;
    volatile boolean isRefresh;

    @Nullable Object requestResult() throws InterruptedException {
      request.complete(true);
      return MethodResults.awaitResult(response.join());
    }
  }
}
