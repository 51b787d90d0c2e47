package dev.picket.internal.redis;

import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares one connection among threads by flat combining: an uncontended caller performs its own
 * I/O, and the calls that arrive meanwhile are sent as one batch by the next of their callers. A
 * second batch is sent while the first awaits its replies, so that Redis and the callers work at
 * the same time.
 */
public final class ScriptMultiplexer<C, R> {
  /** The two steps of a batch. Each runs on one thread at a time, in the order of the batches. */
  public interface BatchSender<C, R> {
    /** Sends {@code calls}, and returns the step that reads the result of each. */
    Supplier<Map<C, R>> sendBatch(List<C> calls);
  }

  private final class Request {
    final C call;
    final Thread caller = Thread.currentThread();
    @Nullable R result;
    @Nullable RedisException failure;
    volatile boolean taken;
    volatile boolean done;

    Request(C call) {
      this.call = call;
    }
  }

  private final BatchSender<C, R> batchSender;
  private final Executor executor;
  private final Queue<Request> pendingRequests = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean sending = new AtomicBoolean();

  /** Acquired while {@code sending} is still set, so replies are read in the order of sending. */
  private final Semaphore receivePermit = new Semaphore(1);

  public ScriptMultiplexer(BatchSender<C, R> batchSender, Executor executor) {
    this.batchSender = batchSender;
    this.executor = executor;
  }

  /**
   * Waits uninterruptibly until {@code call} has been sent in a batch. Socket timeouts and {@link
   * RedisConnection#abort} bound the wait.
   *
   * @return null if {@code batchSender} returned no result for {@code call}
   * @throws RedisException if the batch failed
   */
  public @Nullable R submit(C call) {
    var request = new Request(call);
    pendingRequests.add(request);
    boolean interrupted = false;
    while (!request.done) {
      if (request.taken || !sending.compareAndSet(false, true)) {
        LockSupport.park(this);
        interrupted |= Thread.interrupted();
      } else if (Thread.currentThread().isVirtual()) {
        // Interrupting a virtual thread closes its socket, which also carries other callers'
        // requests. Its I/O therefore runs on a thread that the application cannot interrupt.
        runBatchOnExecutor();
      } else {
        runBatch();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (request.failure != null) {
      throw request.failure;
    }
    return request.result;
  }

  /** For {@code batchSender}: waits until the previous batch has read its replies. */
  public void awaitPreviousBatch() {
    receivePermit.acquireUninterruptibly();
    receivePermit.release();
  }

  private void runBatchOnExecutor() {
    CompletableFuture<?> batch;
    try {
      batch = CompletableFuture.runAsync(this::runBatch, executor);
    } catch (RuntimeException | Error e) {
      endSending();
      throw e;
    }
    Throwables.joinOrRethrow(batch);
  }

  private void runBatch() {
    List<Request> batch = new ArrayList<>();
    try {
      Supplier<Map<C, R>> receiver;
      try {
        while (batch.size() < Batches.MAX_SIZE && pendingRequests.poll() instanceof Request next) {
          batch.add(next);
          next.taken = true;
        }
        if (batch.isEmpty()) {
          return;
        }
        receiver = batchSender.sendBatch(Lists.map(batch, request -> request.call));
        receivePermit.acquireUninterruptibly();
      } finally {
        endSending();
      }
      try {
        Map<C, R> results = receiver.get();
        batch.forEach(request -> request.result = results.get(request.call));
      } finally {
        receivePermit.release();
      }
    } catch (RedisException e) {
      batch.forEach(request -> request.failure = e);
    } finally {
      for (Request request : batch) {
        request.done = true;
        if (!request.caller.equals(Thread.currentThread())) {
          LockSupport.unpark(request.caller);
        }
      }
    }
  }

  private void endSending() {
    sending.set(false);
    if (pendingRequests.peek() instanceof Request next) {
      LockSupport.unpark(next.caller);
    }
  }
}
