package dev.picket.internal.stats;

import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One manager's {@link CallTracer}. Until one is set, each method only delegates. */
public final class Tracing {
  private volatile @Nullable CallTracer tracer;

  public void setTracer(CallTracer tracer) {
    this.tracer = tracer;
  }

  <T> T traceCall(CallType type, String cache, int keyCount, Supplier<T> call) {
    return tracer instanceof CallTracer current
        ? current.traceCall(type, cache, keyCount, call)
        : call.get();
  }

  /** See {@link CallTracer#wrapTask}. */
  public Runnable wrapTask(Runnable task) {
    return tracer instanceof CallTracer current ? current.wrapTask(task) : task;
  }

  /** Returns an executor that runs each task in the span of the thread that submits it. */
  public Executor wrapExecutor(Executor executor) {
    return task -> executor.execute(wrapTask(task));
  }
}
