package dev.picket.internal.stats;

import java.util.function.Supplier;

/** The adapter for a tracing library. It receives no keys or values. */
public interface CallTracer {
  /** Runs {@code call} in a new child of the current span. */
  <T> T traceCall(CallType type, String cache, int keyCount, Supplier<T> call);

  /** Returns a task that runs {@code task} in the span that is now current on this thread. */
  Runnable wrapTask(Runnable task);
}
