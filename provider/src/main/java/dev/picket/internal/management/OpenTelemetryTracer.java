package dev.picket.internal.management;

import dev.picket.internal.stats.CallTracer;
import dev.picket.internal.stats.CallType;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.function.Supplier;

/** Traces each call as an OpenTelemetry span. */
public record OpenTelemetryTracer(Tracer tracer) implements CallTracer {
  @Override
  public <T> T traceCall(CallType type, String cache, int keyCount, Supplier<T> call) {
    Span span =
        tracer
            .spanBuilder(type.getSpanName())
            .setAttribute("cache", cache)
            .setAttribute("operation", type.getOperationName())
            .setAttribute("key.count", keyCount)
            .startSpan();
    try (var _ = span.makeCurrent()) {
      return call.get();
    } catch (Throwable e) {
      // Only the class, since the message may contain a key or a value.
      span.setStatus(StatusCode.ERROR).setAttribute("error.type", e.getClass().getName());
      throw e;
    } finally {
      span.end();
    }
  }

  @Override
  public Runnable wrapTask(Runnable task) {
    return Context.current().wrap(task);
  }
}
