package dev.picket.contract.support;

import static dev.picket.testkit.support.Polling.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.picket.testkit.support.Polling;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.awaitility.core.ThrowingRunnable;

/** Starts calls on virtual threads, and waits for results and conditions with a timeout. */
public final class AsyncCalls {
  private static final int TIMEOUT_SECONDS = 20;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  private AsyncCalls() {}

  public static <T> CompletableFuture<T> supplyAsync(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread);
  }

  public static CompletableFuture<Void> runAsync(Runnable call) {
    return CompletableFuture.runAsync(call, Thread::startVirtualThread);
  }

  public static <T> List<CompletableFuture<T>> supplyConcurrently(int count, IntFunction<T> call) {
    return IntStream.range(0, count).mapToObj(i -> supplyAsync(() -> call.apply(i))).toList();
  }

  public static <T> T awaitResult(Future<T> call) {
    try {
      return call.get(TIMEOUT_SECONDS, SECONDS);
    } catch (ExecutionException e) {
      throw new AssertionError("Asynchronous call threw an exception", e.getCause());
    } catch (InterruptedException | TimeoutException e) {
      throw new AssertionError(
          "Asynchronous call did not complete within " + TIMEOUT_SECONDS + " s", e);
    }
  }

  public static <T> List<T> awaitResults(List<? extends Future<T>> calls) {
    return calls.stream().map(AsyncCalls::awaitResult).toList();
  }

  /**
   * Returns true if {@code call} completes within 200 ms, which is enough for a call that blocks to
   * reach its wait.
   */
  public static boolean completesWithoutBlocking(CompletableFuture<?> call) {
    return call.handle((_, _) -> true).completeOnTimeout(false, 200, MILLISECONDS).join();
  }

  public static void waitUntil(ThrowingRunnable assertion) {
    await().pollInterval(POLL_INTERVAL).atMost(TIMEOUT_SECONDS, SECONDS).untilAsserted(assertion);
  }

  /** Repeats {@code step} for at least {@code duration}, and returns the elapsed time. */
  public static Duration repeatFor(Duration duration, Runnable step) {
    long start = System.nanoTime();
    Polling.repeatFor(duration, POLL_INTERVAL, step);
    return getElapsedSince(start);
  }

  public static Duration getElapsedSince(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }

  /** Sleeps until an entry with this {@code ttl}, written before the call, has expired. */
  public static void sleepPastTtl(Duration ttl) {
    sleep(ttl.plusMillis(50));
  }

  public static void sleep(Duration duration) {
    try {
      Thread.sleep(duration);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * Starts an {@code invoke} that sets {@code key} to {@code value}, and returns once its processor
   * holds the key's lock and is blocked at {@code blockingPoint}.
   */
  public static CompletableFuture<Void> startBlockedInvoke(
      Cache<String, String> cache, String key, String value, BlockingPoint blockingPoint) {
    var invocation =
        runAsync(() ->
            cache.invoke(
                key,
                (entry, _) -> {
                  entry.setValue(blockingPoint.blockThenReturn(value));
                  return null;
                }));
    blockingPoint.awaitBlocked();
    return invocation;
  }
}
