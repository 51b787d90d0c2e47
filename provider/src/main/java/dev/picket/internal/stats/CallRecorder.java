package dev.picket.internal.stats;

import dev.picket.internal.util.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Times and traces one cache's calls. With no {@link DurationListener} it reads no clock. */
public final class CallRecorder {
  private static final long UNTIMED = Clock.PAST;

  /** A local cache's calls stay in the JVM, so they are not traced. */
  public enum CacheMode {
    LOCAL,
    SHARED
  }

  /** Receives the duration of each call, including those that throw. */
  public interface DurationListener {
    void onCallEnded(CallType type, long nanos);
  }

  private final String cache;
  private final CacheMode mode;
  private final Clock clock;
  private final Tracing tracing;
  private final List<DurationListener> listeners = new CopyOnWriteArrayList<>();

  public CallRecorder(String cache, CacheMode mode, Clock clock, Tracing tracing) {
    this.cache = cache;
    this.mode = mode;
    this.clock = clock;
    this.tracing = tracing;
  }

  public CacheMode getMode() {
    return mode;
  }

  public Tracing getTracing() {
    return tracing;
  }

  public void addListener(DurationListener listener) {
    listeners.add(listener);
  }

  /** Runs and records {@code call}. {@code keyCount} is 0 for a call on the whole cache. */
  public <T> T recordCall(CallType type, int keyCount, Supplier<T> call) {
    long start = startTimer();
    try {
      return mode == CacheMode.SHARED && type != CallType.LOAD
          ? tracing.traceCall(type, cache, keyCount, call)
          : call.get();
    } finally {
      stopTimer(type, start);
    }
  }

  /** As {@link #recordCall}, for a call with no result. */
  public void recordTask(CallType type, int keyCount, Runnable task) {
    recordCall(
        type,
        keyCount,
        () -> {
          task.run();
          return true;
        });
  }

  /** Returns the {@code start} argument of {@link #stopTimer}. */
  public long startTimer() {
    return listeners.isEmpty() ? UNTIMED : clock.now();
  }

  public void stopTimer(CallType type, long start) {
    if (start != UNTIMED) {
      long nanos = clock.now() - start;
      listeners.forEach(listener -> listener.onCallEnded(type, nanos));
    }
  }
}
