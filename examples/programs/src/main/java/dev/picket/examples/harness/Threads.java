package dev.picket.examples.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Runs calls on virtual threads. An exception in any call is rethrown to the caller. */
final class Threads {
  private Threads() {}

  static <T> CompletableFuture<T> startCall(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, Thread::startVirtualThread);
  }

  /** Starts {@code count} calls concurrently, each with its index, and returns their results. */
  static <T> List<T> runConcurrently(int count, IntFunction<T> call) {
    return runStaggered(count, Duration.ZERO, call);
  }

  /** Starts {@code count} calls at even intervals over {@code time}, and returns their results. */
  static <T> List<T> runStaggered(int count, Duration time, IntFunction<T> call) {
    long start = System.nanoTime();
    List<CompletableFuture<T>> calls = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int index = i;
      sleepUntil(start + time.toNanos() / count * i);
      calls.add(startCall(() -> call.apply(index)));
    }
    return calls.stream().map(CompletableFuture::join).toList();
  }

  static void sleep(Duration time) {
    sleepUntil(System.nanoTime() + time.toNanos());
  }

  static Duration getElapsed(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }

  private static void sleepUntil(long nanoTime) {
    for (long remainingNanos; (remainingNanos = nanoTime - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(remainingNanos);
    }
  }
}
