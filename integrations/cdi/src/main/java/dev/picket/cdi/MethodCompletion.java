package dev.picket.cdi;

import dev.picket.spi.OperationQueue;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/** Runs a callback when a method has completed: on return, or when its future completes. */
final class MethodCompletion {
  /** It may block. {@code failure} is null if the method has succeeded. */
  interface Callback {
    void accept(@Nullable Object result, @Nullable Throwable failure);
  }

  private final CacheManager manager;

  MethodCompletion(CacheManager manager) {
    this.manager = manager;
  }

  static boolean isAsync(Method method) {
    Class<?> type = method.getReturnType();
    return type == CompletionStage.class || type == CompletableFuture.class;
  }

  /** Runs {@code method}. A future that it returns is replaced by one that awaits the callback. */
  @SuppressWarnings("FutureReturnValueIgnored") // An interceptor returns a future as an Object.
  @Nullable Object runWithCallback(InvocationContext call, MethodHandler method, Callback callback)
      throws Exception {
    Object result;
    try {
      result = method.invoke(call);
    } catch (Throwable failure) {
      callback.accept(null, failure);
      throw failure;
    }
    if (result != null && isAsync(call.getMethod())) {
      return whenComplete(toFuture(result), callback);
    }
    callback.accept(result, null);
    return result;
  }

  static CompletableFuture<?> toFuture(@Nullable Object result) {
    return result instanceof CompletionStage<?> stage
        ? stage.toCompletableFuture()
        : CompletableFuture.<@Nullable Object>completedFuture(null);
  }

  /**
   * The callback blocks only the caller's thread, since any other that completes {@code future} may
   * be an event loop. Cancelling the result does not skip the callback.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // thenCompose unwraps the nested future.
  CompletableFuture<?> whenComplete(CompletableFuture<?> future, Callback callback) {
    OperationQueue queue =
        future.isDone()
            ? OperationQueue.createBlocking(manager)
            : OperationQueue.createNonBlocking(manager);
    CompletableFuture<?> callbackCompletion =
        future
            .handle(
                (result, failure) -> queue.execute(() -> callback.accept(result, unwrap(failure))))
            .thenCompose(completion -> completion);
    return CompletableFuture.allOf(future, callbackCompletion).thenCompose(_ -> future);
  }

  static @Nullable Throwable unwrap(@Nullable Throwable failure) {
    return failure instanceof CompletionException ? failure.getCause() : failure;
  }
}
