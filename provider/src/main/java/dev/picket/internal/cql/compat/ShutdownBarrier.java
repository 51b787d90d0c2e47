package dev.picket.internal.cql.compat;

import com.datastax.oss.driver.api.core.AsyncAutoCloseable;
import com.datastax.oss.driver.api.core.metadata.NodeStateListenerBase;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a session's admin thread alive until {@code forceCloseAsync} has returned. That method
 * submits the shutdown task and then adds a listener to it; if the thread terminates in between,
 * Netty logs a {@code RejectedExecutionException}. Register this as the session's node listener.
 */
public final class ShutdownBarrier extends NodeStateListenerBase {
  public synchronized CompletableFuture<Void> closeSession(AsyncAutoCloseable session) {
    return session.forceCloseAsync().toCompletableFuture();
  }

  /** The shutdown task calls this first. Acquiring the monitor waits for {@link #closeSession}. */
  @Override
  public synchronized void close() {}
}
