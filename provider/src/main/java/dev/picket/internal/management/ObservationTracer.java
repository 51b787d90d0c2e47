package dev.picket.internal.management;

import dev.picket.internal.stats.CallTracer;
import dev.picket.internal.stats.CallType;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Supplier;

/** Traces each call as a Micrometer {@link Observation}. */
public record ObservationTracer(ObservationRegistry registry) implements CallTracer {
  /** Replaces a call's exception, whose message may contain a key or a value. */
  private static final class CacheCallException extends Exception {
    private static final long serialVersionUID = 1;

    CacheCallException(String errorType) {
      super(errorType, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }

  @Override
  public <T> T traceCall(CallType type, String cache, int keyCount, Supplier<T> call) {
    Observation observation =
        Observation.createNotStarted("picket.call", registry)
            .contextualName(type.getSpanName())
            .lowCardinalityKeyValue("cache", cache)
            .lowCardinalityKeyValue("operation", type.getOperationName())
            .lowCardinalityKeyValue("error.type", "none")
            .highCardinalityKeyValue("key.count", Integer.toString(keyCount))
            .start();
    try (var _ = observation.openScope()) {
      return call.get();
    } catch (Throwable e) {
      String errorType = e.getClass().getName();
      observation
          .lowCardinalityKeyValue("error.type", errorType)
          .error(new CacheCallException(errorType));
      throw e;
    } finally {
      observation.stop();
    }
  }

  @Override
  public Runnable wrapTask(Runnable task) {
    return registry.getCurrentObservation() instanceof Observation parent
        ? () -> {
          // Not Observation.scoped, which would report an exception of task as the parent's.
          try (var _ = parent.openScope()) {
            task.run();
          }
        }
        : task;
  }
}
