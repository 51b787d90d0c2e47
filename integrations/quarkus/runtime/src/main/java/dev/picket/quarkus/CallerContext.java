package dev.picket.quarkus;

import dev.picket.spi.OperationQueue;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import java.util.concurrent.Executor;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/** The thread that creates this object, and its Vert.x context, which holds the request. */
final class CallerContext implements Executor {

  private final boolean isEventLoop = Context.isOnEventLoopThread();
  private final @Nullable ContextInternal context = (ContextInternal) Vertx.currentContext();

  private final OperationQueue writes;

  CallerContext(CacheManager manager) {
    writes =
        isEventLoop
            ? OperationQueue.createNonBlocking(manager)
            : OperationQueue.createBlocking(manager);
  }

  boolean isEventLoop() {
    return isEventLoop;
  }

  /**
   * Runs {@code task} in the caller's Vert.x context. A worker's task stays on the current thread,
   * since every worker may be waiting for such a task.
   */
  @Override
  public void execute(Runnable task) {
    if (context == null || (!isEventLoop && context.equals(Vertx.currentContext()))) {
      task.run();
    } else if (isEventLoop) {
      context.runOnContext(_ -> task.run());
    } else {
      context.dispatch(task);
    }
  }

  /** Starts a write on subscription. It blocks no event loop, and completes in this context. */
  Uni<Void> startWrite(Runnable write) {
    return Uni.createFrom()
        .completionStage(() -> writes.execute(write))
        .replaceWithVoid()
        .emitOn(this);
  }
}
