package dev.picket.bench.service;

import dev.picket.testkit.support.UncheckedIo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;

/** Threads that repeat a call until the loop is closed, and count the calls that return. */
final class CallLoop implements Resource {
  private final LongAdder callCount = new LongAdder();
  private final List<CompletableFuture<?>> threads = new ArrayList<>();
  private volatile boolean closed;

  private CallLoop() {}

  /** Starts {@code threadCount} threads, each of which passes its index to {@code call}. */
  static CallLoop start(int threadCount, IntConsumer call) {
    var loop = new CallLoop();
    for (int i = 0; i < threadCount; i++) {
      int threadIndex = i;
      loop.threads.add(
          CompletableFuture.runAsync(
              () -> {
                while (!loop.closed) {
                  call.accept(threadIndex);
                  loop.callCount.increment();
                }
              },
              Thread.ofPlatform().daemon()::start));
    }
    return loop;
  }

  /** Waits for {@code duration}, and returns each loop's calls per second in that interval. */
  static double[] measureRates(Duration duration, CallLoop... loops) {
    var rates = new double[loops.length];
    long startNanos = System.nanoTime();
    Arrays.setAll(rates, i -> loops[i].getCallCount());
    sleep(duration);
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    Arrays.setAll(rates, i -> (loops[i].getCallCount() - rates[i]) / seconds);
    return rates;
  }

  /** Returns immediately if {@code duration} is negative. */
  static void sleep(Duration duration) {
    UncheckedIo.run(() -> Thread.sleep(duration));
  }

  long getCallCount() {
    return callCount.sum();
  }

  /** Waits for the calls in progress. Throws if any call has thrown. */
  @Override
  public void close() {
    closed = true;
    CompletableFuture.allOf(threads.toArray(CompletableFuture<?>[]::new)).join();
  }
}
