package dev.picket.internal.write;

import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Overlaps the server calls of several entry processors. Each key has its own transaction, on a
 * worker thread, which hands its decision to the caller's thread. The caller runs those in order.
 */
final class ProcessorBatch {
  /**
   * How long a locked key waits for the earlier keys' processors. It is then unlocked, and locked
   * again after they have run, since one of those may be slow or may itself be waiting for that
   * key.
   */
  private static final Duration HANDOFF_TIMEOUT = Duration.ofMillis(20);

  private ProcessorBatch() {}

  /** Runs {@code transaction} for each operation. If one throws, the others may be skipped. */
  static void run(
      List<PendingOperation> operations, Consumer<PendingOperation> transaction, Executor workers) {
    List<Handoff> handoffs = Lists.map(operations, _ -> new Handoff());
    int startedCount = 0;
    try {
      for (PendingOperation pending : operations) {
        Handoff handoff = handoffs.get(startedCount);
        pending.decisionExecutor = handoff;
        workers.execute(() -> handoff.runTransaction(() -> transaction.accept(pending)));
        startedCount++;
      }
      for (int i = 0; i < operations.size(); i++) {
        if (!handoffs.get(i).tryRunDecision()) {
          operations.get(i).decisionExecutor = null;
          transaction.accept(operations.get(i));
        }
      }
    } finally {
      // No lock may outlast the call.
      handoffs.subList(0, startedCount).forEach(Handoff::awaitEnd);
    }
    handoffs.forEach(handoff -> Throwables.joinOrRethrow(handoff.ended));
  }

  /** Ends a transaction that has not decided, and so has changed nothing. */
  private static final class HandoffTimeoutException extends RuntimeException {
    private static final long serialVersionUID = 1;

    HandoffTimeoutException() {
      super("The earlier keys' processors are still running", null, false, false);
    }
  }

  /** Passes one transaction's decision from its worker to the caller. */
  private static final class Handoff implements Executor {
    /** The decision, or null if the transaction ended before it. */
    private final CompletableFuture<@Nullable Runnable> offered = new CompletableFuture<>();

    /** True if the caller takes the decision, false if the worker withdraws it. The first wins. */
    private final CompletableFuture<Boolean> taken = new CompletableFuture<>();

    private final CompletableFuture<Boolean> decided = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    void runTransaction(Runnable transaction) {
      try {
        transaction.run();
        ended.complete(true);
      } catch (HandoffTimeoutException _) {
        ended.complete(false);
      } catch (Throwable e) {
        ended.completeExceptionally(e);
      } finally {
        offered.complete(null);
      }
    }

    /** Blocks the worker until the caller has run {@code decision}, and rethrows its failure. */
    @Override
    public void execute(Runnable decision) {
      offered.complete(decision);
      Deadline.after(HANDOFF_TIMEOUT).await(taken);
      if (taken.complete(false)) {
        throw new HandoffTimeoutException();
      }
      Throwables.joinOrRethrow(decided);
    }

    /** Returns false, once the key is unlocked, if the worker has withdrawn the decision. */
    boolean tryRunDecision() {
      Runnable decision = offered.join();
      if (decision == null || !taken.complete(true)) {
        return Throwables.joinOrRethrow(ended);
      }
      try {
        decision.run();
        decided.complete(true);
      } catch (Throwable e) {
        decided.completeExceptionally(e);
        // Only a CacheException is a result for its key. Any other failure ends the call.
        if (!(e instanceof CacheException)) {
          throw e;
        }
      }
      return true;
    }

    void awaitEnd() {
      ended.exceptionally(_ -> true).join();
    }
  }
}
