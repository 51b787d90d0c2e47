package dev.picket.contract.support;

import java.util.concurrent.CompletableFuture;

/** Blocks user code at a known point, so that a test can force an interleaving. */
public final class BlockingPoint {
  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  /** Blocks until {@link #release} has been called, then returns {@code result}. */
  public <T> T blockThenReturn(T result) {
    reached.complete(null);
    released.join();
    return result;
  }

  public void awaitBlocked() {
    AsyncCalls.awaitResult(reached);
  }

  public void release() {
    released.complete(null);
  }
}
